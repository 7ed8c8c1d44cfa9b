"""A ticket's life. While one is open or claimed, the agent is silent in its conversation."""

from typing import Literal

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from agent.conversations.summary import outline
from agent.conversations.transcript import (
    MAILTO,
    PROPOSE,
    Turn,
    active_ticket,
    append,
    clean_message,
    find_conversation,
    mail_address,
    messages_of,
)
from agent.customers.names import is_a_sender
from agent.handoff import ownership
from agent.handoff.notes import record_event
from agent.handoff.notices import ASK_SATISFACTION, CONFIRM_ADDRESS, EMAIL_CUSTOMER, MOVED, OPENED, Notices
from agent.handoff.reasons import NO_SUMMARY
from agent.handoff.records import check_active, locked_active_ticket, locked_ticket
from agent.handoff.satisfaction import may_be_rated
from agent.handoff.suggestions import UNCHANGED, internal_sources, settle_suggestion
from agent.handoff.teams import find_team, team_for
from agent.handoff.waiting import request_late_answer
from agent.language.cards import mask_cards
from agent.memory.outcomes import remember_resolution
from agent.procedures.runs import Run, Status, end_run, latest_run
from stores.errors import Conflict, NotFound
from stores.jobs import enqueue
from stores.sql import Database
from stores.tables import Conversation, Customer, Job, Message, Ticket, new_id, now
from stores.text import shorten

LONGEST_RESOLUTION = 2000

Action = Literal["reply", "resolve", "hand back"]
ENDS_AS = {"resolve": "resolved", "hand back": "handed_back"}


class Tickets:
    def __init__(self, database: Database, notices: Notices) -> None:
        self._notices = notices
        self._database = database

    def open(self, turn: Turn, reason: str, summary: str, run: Run | None = None) -> Ticket:
        """`run` is a procedure as it stands in this turn, which is further than what is stored."""
        with self._database.locked_customer(turn.customer_id) as session:
            if ticket := active_ticket(session, turn.conversation_id):
                return ticket
            ticket = _new_ticket(session, turn.conversation_id, reason, summary, run)
            self._notices.tell_team(session, ticket, OPENED)
            return ticket

    def take_over(self, conversation_id: str, operator: str, *, replacing: str | None = None) -> None:
        """Step into a conversation, whether the agent has it, nobody does, or the colleague `replacing`."""
        with self._database.staff() as session:
            customer_id = find_conversation(session, conversation_id).customer_id
        with self._database.locked_customer(customer_id) as session:
            ticket = active_ticket(session, conversation_id) or _new_ticket(
                session, conversation_id, "A colleague took over.", NO_SUMMARY
            )
            ownership.claim(session, ticket, operator, replacing=replacing)

    def claim(self, ticket_id: str, operator: str) -> None:
        with locked_active_ticket(self._database, ticket_id) as (session, ticket):
            ownership.claim(session, ticket, operator)

    def assign(self, ticket_id: str, operator: str | None, by: str) -> Ticket:
        with locked_active_ticket(self._database, ticket_id) as (session, ticket):
            ownership.assign(session, ticket, operator, by)
            return ticket

    def move(self, ticket_id: str, name: str | None, by: str) -> Ticket:
        """To a team, or with None to everyone. An owner who is not in that team lets go of it."""
        with locked_active_ticket(self._database, ticket_id) as (session, ticket):
            team = find_team(session, name) if name else None
            if ticket.team != (name := team.name if team else None):
                ticket.team, ticket.unread = name, True
                record_event(session, ticket, f"{by} moved the ticket to {name or 'everyone'}")
                if team and not any(ownership.is_owner(ticket, member) for member in team.members):
                    ownership.assign(session, ticket, None, by)
                self._notices.tell_team(session, ticket, MOVED)
            return ticket

    def reply(self, ticket_id: str, operator: str, text: str) -> Message:
        """The first reply claims the ticket. Colleagues may join in."""
        with locked_active_ticket(self._database, ticket_id) as (session, ticket):
            ownership.claim(session, ticket, ticket.claimed_by or operator)
            return self._say(session, ticket, operator, text)

    def resolve(self, ticket_id: str, resolution: str) -> None:
        with locked_active_ticket(self._database, ticket_id) as (session, ticket):
            self._resolve(session, ticket, resolution)

    def release(self, ticket_id: str, status: str) -> None:
        """End it unresolved, so that the agent answers again, beginning with what the customer waits on."""
        with locked_active_ticket(self._database, ticket_id) as (session, ticket):
            if status == "withdrawn" and ticket.claimed_by:
                raise Conflict("A person is already looking at this conversation.")
            end_ticket(session, ticket, status)
            request_late_answer(session, ticket)

    def act_as_owner(
        self, ticket_id: str, operator: str, action: Action, *, text: str, resolution: str, seen: int | None
    ) -> None:
        """Send the text, if there is any, and do the action. `seen` is the last position that they had read."""
        with locked_ticket(self._database, ticket_id) as (session, ticket):
            unseen = [] if seen is None else messages_of(session, ticket.conversation_id, seen)
            is_sent = any(each.author == operator and each.content == mask_cards(text) for each in unseen)
            if (
                ticket.status == ENDS_AS.get(action)
                and ownership.is_owner(ticket, operator)
                and (is_sent or not text.strip())
            ):
                return  # the form was sent twice
            check_active(ticket)
            ownership.claim(session, ticket, operator)
            if not is_sent and any(each.author != operator for each in unseen):
                raise Conflict("A new message arrived while you were writing.")
            parting = None
            if not is_sent and (text.strip() or action == "reply"):
                parting = self._say(session, ticket, operator, text)
            if action == "resolve":
                self._resolve(session, ticket, resolution, f"by {operator}")
            elif action == "hand back":
                end_ticket(session, ticket, "handed_back", f"by {operator}")
                request_late_answer(session, ticket, parting=parting)

    def leave_address(self, ticket_id: str, email: str, *, is_confirmed: bool) -> None:
        """The replies so far go there too. Its owner is asked before anything that the customer wrote does."""
        with locked_active_ticket(self._database, ticket_id) as (session, ticket):
            if mail_address(conversation := find_conversation(session, ticket.conversation_id)) is not None:
                conversation.channel, is_confirmed = MAILTO + email.lower(), True  # only the team can do this
            is_new = email != ticket.email
            ticket.email_is_confirmed = is_confirmed or (ticket.email_is_confirmed and not is_new)
            ticket.email, customer = email, session.get_one(Customer, ticket.customer_id)
            # A sender's threads are held together by the address that they came from.
            if not is_a_sender(customer):
                customer.left_address = email.lower()
            if is_new:
                # Those that wait were for the old address.
                session.execute(delete(Job).where(Job.lane == _mail_lane(ticket)))
                for reply in _replies_on(session, ticket, "operator"):
                    self._mail(session, ticket, reply.id)
            if not ticket.email_is_confirmed and self._notices.can_mail and self._notices.has_links:
                enqueue(session, CONFIRM_ADDRESS, _mail_lane(ticket), ticket_id=ticket.id)

    def confirm_address(self, ticket_id: str, email: str) -> None:
        """An answer that the agent has given since the ticket ended was held back until now."""
        with locked_ticket(self._database, ticket_id) as (session, ticket):
            if ticket.email != email:
                raise NotFound("Another address has been given since.")
            if ticket.email_is_confirmed:
                return
            same = Ticket.conversation_id == ticket.conversation_id, Ticket.email == email
            session.execute(update(Ticket).where(*same).values(email_is_confirmed=True))
            late = [
                each
                for each in _replies_on(session, ticket, "assistant")
                if ticket.ended_at and each.created_at > ticket.ended_at
            ]
            for reply in late[:1]:
                self._mail(session, ticket, reply.id)

    def mail_late_answer(self, ticket_id: str, message_id: str | None) -> None:
        """Mails the agent's late answer. If that opened a new ticket, the ticket gets the same address."""
        with locked_ticket(self._database, ticket_id) as (session, ticket):
            # It may repeat the customer's words, and no person has read it.
            if message_id and may_quote(ticket, find_conversation(session, ticket.conversation_id)):
                self._mail(session, ticket, message_id)
            if (reopened := active_ticket(session, ticket.conversation_id)) and not reopened.email:
                reopened.email, reopened.email_is_confirmed = ticket.email, ticket.email_is_confirmed

    def _say(self, session: Session, ticket: Ticket, operator: str, text: str) -> Message:
        text, conversation = (
            clean_message("operator", text),
            find_conversation(session, ticket.conversation_id),
        )
        draft = settle_suggestion(session, ticket, text)
        citations = []
        if draft and draft.fate == UNCHANGED:
            internal = internal_sources(session, draft, conversation)
            citations = [each for each in draft.citations if each["document"] not in internal]
        message = append(session, conversation, "operator", text, author=operator, citations=citations)
        ticket.first_reply_at = ticket.first_reply_at or message.created_at
        ticket.waiting_since, ticket.unread = None, False
        self._mail(session, ticket, message.id)
        return message

    def _resolve(self, session: Session, ticket: Ticket, resolution: str, how: str = "") -> None:
        ticket.resolution = mask_cards(shorten(resolution.strip(), LONGEST_RESOLUTION))
        remember_resolution(session, ticket, resolution)
        settle_suggestion(session, ticket)
        end_ticket(session, ticket, "resolved", how)
        enqueue(session, PROPOSE, PROPOSE, customer_id=ticket.customer_id, ticket_id=ticket.id)
        if ticket.email and may_be_rated(ticket) and self._notices.can_mail and self._notices.has_links:
            enqueue(session, ASK_SATISFACTION, _mail_lane(ticket), ticket_id=ticket.id)

    def _mail(self, session: Session, ticket: Ticket, message_id: str) -> None:
        if ticket.email and self._notices.can_mail:
            enqueue(session, EMAIL_CUSTOMER, _mail_lane(ticket), ticket_id=ticket.id, message_id=message_id)


def may_quote(ticket: Ticket, conversation: Conversation) -> bool:
    """Anyone can leave any address, and would have their own text mailed to it under the company's name."""
    return ticket.email_is_confirmed or bool(mail_address(conversation))


def _mail_lane(ticket: Ticket) -> str:
    return f"email:{ticket.id}"


def _replies_on(session: Session, ticket: Ticket, role: str) -> list[Message]:
    messages = messages_of(session, ticket.conversation_id)
    return [each for each in messages if each.role == role and each.created_at >= ticket.created_at]


def end_ticket(session: Session, ticket: Ticket, status: str, how: str = "") -> None:
    ticket.status, ticket.ended_at, ticket.waiting_since, ticket.unread = status, now(), None, False
    find_conversation(session, ticket.conversation_id).change_id = new_id()  # for the feed of changes
    record_event(session, ticket, f"The ticket was {status.replace('_', ' ')} {how}".strip())


def _new_ticket(
    session: Session, conversation_id: str, reason: str, summary: str, run: Run | None = None
) -> Ticket:
    messages = messages_of(session, conversation_id)
    if summary == NO_SUMMARY:
        dealt_with = select(func.max(Ticket.ended_at)).where(
            Ticket.conversation_id == conversation_id, Ticket.status != "withdrawn"
        )
        since = session.scalar(dealt_with)
        summary = outline(
            [message for message in messages if not since or message.created_at > since] or messages
        )
    stored = latest_run(session, conversation_id)
    if run := run or (stored if stored and stored.status == Status.RUNNING else None):
        summary = f"{shorten(summary, 700)}\n{run.story}"
    conversation = find_conversation(session, conversation_id)
    ticket = Ticket(
        customer_id=conversation.customer_id,
        conversation_id=conversation_id,
        reason=shorten(reason, 200),
        summary=shorten(summary, 2000),
        email=mail_address(conversation) or None,
        waiting_since=now(),
        team=team_for(session, conversation, reason, messages),
    )
    session.add(ticket)
    end_run(session, conversation_id, Status.HANDED_OVER)
    session.flush()
    return ticket
