"""A ticket's life. While one is open or claimed, the agent is silent in its conversation."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from agent.conversations.summary import outline
from agent.conversations.transcript import (
    WITH_PEOPLE,
    Turn,
    active_ticket,
    append,
    clean_message,
    find_conversation,
    messages_of,
)
from agent.language.masking import mask_cards
from agent.memory.kinds import PROJECT_LIFE, Fact
from agent.memory.recall import current_memories
from agent.memory.records import end, insert
from agent.request import NO_SUMMARY
from stores.errors import Conflict, NotFound
from stores.jobs import enqueue
from stores.sql import Database
from stores.tables import Memory, Message, Ticket, now
from stores.text import shorten

WEBHOOK, EMAIL_TEAM, EMAIL_CUSTOMER = "webhook", "email_team", "email_customer"


class Tickets:
    def __init__(self, database: Database, notices: Collection[str] = ()) -> None:
        """`notices` are the kinds of job, of the three above, that the operator has set up."""
        self.notices = notices
        self._database = database

    def open(self, turn: Turn, reason: str, summary: str) -> Ticket:
        with self._database.locked_customer(turn.customer_id) as session:
            if ticket := active_ticket(session, turn.conversation_id):
                return ticket
            ticket = _new_ticket(session, turn.conversation_id, reason, summary)
            for kind in {WEBHOOK, EMAIL_TEAM}.intersection(self.notices):
                enqueue(session, kind, f"{kind}:{ticket.id}", ticket_id=ticket.id)
            return ticket

    def take_over(self, conversation_id: str, operator: str) -> None:
        """Step into a conversation that the agent has not handed over."""
        with self._database.staff() as session:
            customer_id = find_conversation(session, conversation_id).customer_id
        with self._database.locked_customer(customer_id) as session:
            ticket = active_ticket(session, conversation_id)
            _claim(
                session,
                ticket or _new_ticket(session, conversation_id, "A colleague took over.", NO_SUMMARY),
                operator,
            )

    def claim(self, ticket_id: str, operator: str) -> None:
        with self._active(ticket_id) as (session, ticket):
            _claim(session, ticket, operator)

    def reply(self, ticket_id: str, operator: str, text: str) -> Message:
        """The first reply claims the ticket. Colleagues may join in."""
        with self._active(ticket_id) as (session, ticket):
            _claim(session, ticket, ticket.claimed_by or operator)
            conversation = find_conversation(session, ticket.conversation_id)
            message = append(session, conversation, "operator", clean_message(text), author=operator)
            if ticket.email and EMAIL_CUSTOMER in self.notices:
                enqueue(
                    session, EMAIL_CUSTOMER, f"email:{ticket.id}", ticket_id=ticket.id, message_id=message.id
                )
            return message

    def resolve(self, ticket_id: str, resolution: str) -> None:
        """The resolution, or else the last reply, becomes a memory in place of the open matter."""
        with self._active(ticket_id) as (session, ticket):
            messages = messages_of(session, ticket.conversation_id)
            replies = [
                each.content
                for each in messages
                if each.role == "operator" and each.created_at >= ticket.created_at
            ]
            if outcome := mask_cards(resolution).strip() or "".join(replies[-1:]):
                issue = ticket.summary.partition("\n")[0].removeprefix("Issue: ")
                text = f"Resolved: {shorten(issue, 200)} Outcome: {shorten(outcome, 300)}"
                fact = Fact(text, "project", "issue", "staff", "resolved", expires_at=now() + PROJECT_LIFE)
                memory = insert(session, ticket.customer_id, fact)
                said_here = Memory.message_id.in_([message.id for message in messages])
                for matter in current_memories(session, Memory.kind == "project", said_here):
                    end(session, matter, "superseded", memory)
            ticket.status, ticket.ended_at = "resolved", now()

    def release(self, ticket_id: str, status: str) -> None:
        """End it unresolved, so that the agent answers again."""
        with self._active(ticket_id) as (_, ticket):
            if status == "withdrawn" and ticket.claimed_by:
                raise Conflict("A person is already looking at this conversation.")
            ticket.status, ticket.ended_at = status, now()

    def leave_address(self, ticket_id: str, email: str) -> None:
        with self._active(ticket_id) as (_, ticket):
            ticket.email = email

    @contextmanager
    def _active(self, ticket_id: str) -> Iterator[tuple[Session, Ticket]]:
        with self._database.staff() as session:
            customer_id = find_ticket(session, ticket_id).customer_id
        with self._database.locked_customer(customer_id) as session:
            ticket = find_ticket(session, ticket_id)
            if ticket.status not in WITH_PEOPLE:
                raise Conflict(f"This ticket has ended: it was {ticket.status.replace('_', ' ')}.")
            yield session, ticket


def find_ticket(session: Session, ticket_id: str) -> Ticket:
    if ticket := session.get(Ticket, ticket_id):
        return ticket
    raise NotFound("No such ticket.")


def _claim(session: Session, ticket: Ticket, operator: str) -> None:
    if find_conversation(session, ticket.conversation_id).channel:
        raise Conflict("This customer writes through Chatwoot, so take the conversation over there.")
    if ticket.claimed_by not in (None, operator):
        raise Conflict(f"{ticket.claimed_by} has claimed this ticket.")
    ticket.status, ticket.claimed_by = "claimed", operator


def _new_ticket(session: Session, conversation_id: str, reason: str, summary: str) -> Ticket:
    if summary == NO_SUMMARY:
        dealt_with = select(func.max(Ticket.ended_at)).where(
            Ticket.conversation_id == conversation_id, Ticket.status != "withdrawn"
        )
        since = session.scalar(dealt_with)
        messages = messages_of(session, conversation_id)
        summary = outline(
            [message for message in messages if not since or message.created_at > since] or messages
        )
    ticket = Ticket(
        customer_id=find_conversation(session, conversation_id).customer_id,
        conversation_id=conversation_id,
        reason=shorten(reason, 200),
        summary=shorten(summary, 2000),
    )
    session.add(ticket)
    session.flush()
    return ticket
