"""Who has a ticket. An owner is a name, since the API's callers need no account."""

from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from agent.conversations.transcript import find_conversation, mail_address
from agent.handoff.notes import record_event
from stores.errors import Conflict
from stores.tables import Conversation, Operator, Ticket


def is_answered_elsewhere(conversation: Conversation) -> bool:
    return bool(conversation.channel) and mail_address(conversation) is None


def is_owner(ticket: Ticket, operator: str | None) -> bool:
    return _same(ticket.claimed_by) == _same(operator)


def claim(session: Session, ticket: Ticket, operator: str, *, replacing: str | None = None) -> None:
    """A colleague's ticket is taken only if `replacing` names them, so never by accident."""
    if is_owner(ticket, operator):
        return
    if ticket.claimed_by and not is_owner(ticket, replacing):
        raise Conflict(f"{ticket.claimed_by} has claimed this ticket.")
    event = f"took over from {ticket.claimed_by}" if ticket.claimed_by else "claimed the ticket"
    _set_owner(session, ticket, operator, f"{operator} {event}")


def assign(session: Session, ticket: Ticket, operator: str | None, by: str) -> None:
    if is_owner(ticket, operator):
        return
    if operator and session.scalar(
        select(exists().where(Operator.name == _same(operator), Operator.revoked))
    ):
        raise Conflict(f"The account of {operator} has been revoked.")
    event = f"assigned the ticket to {operator}" if operator else "returned the ticket to the queue"
    _set_owner(session, ticket, operator, f"{by} {event}")
    ticket.unread = True


def return_to_queue(session: Session, account: str) -> None:
    owned = select(Ticket).where(
        Ticket.status == "claimed", func.lower(Ticket.claimed_by) == func.lower(account)
    )
    for ticket in session.scalars(owned.with_for_update()).all():
        ticket.status, ticket.claimed_by, ticket.unread = "open", None, True
        record_event(session, ticket, f"Returned to the queue, as {account} was removed")


def _set_owner(session: Session, ticket: Ticket, operator: str | None, event: str) -> None:
    if is_answered_elsewhere(find_conversation(session, ticket.conversation_id)):
        raise Conflict("This customer writes through Chatwoot, so take the conversation over there.")
    account = session.scalar(select(Operator.name).where(Operator.name == _same(operator)))
    ticket.status, ticket.claimed_by = "claimed" if operator else "open", account or operator
    record_event(session, ticket, event)


def _same(name: str | None) -> str:
    """As an account's name is written."""
    return (name or "").strip().lower()
