"""What the team writes on a ticket for itself: notes, tags, and a record of who did what."""

from collections.abc import Iterable
from datetime import timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from agent.conversations.transcript import clean_message
from agent.handoff.records import locked_ticket
from stores.errors import InvalidInput
from stores.sql import Database
from stores.tables import Ticket, TicketNote, now

MOST_TAGS, LONGEST_TAG = 20, 40
SENT_TWICE = timedelta(seconds=30)


def add_note(database: Database, ticket_id: str, author: str, text: str) -> TicketNote:
    with locked_ticket(database, ticket_id) as (session, ticket):
        text = clean_message("operator", text)
        for last in notes_of(session, ticket.conversation_id)[-1:]:
            if (last.author, last.text) == (author, text) and now() - last.created_at < SENT_TWICE:
                return last
        note = TicketNote(customer_id=ticket.customer_id, ticket_id=ticket.id, author=author, text=text)
        session.add(note)
        return note


def record_event(session: Session, ticket: Ticket, text: str) -> None:
    session.add(TicketNote(customer_id=ticket.customer_id, ticket_id=ticket.id, text=text))


def notes_of(session: Session, conversation_id: str) -> list[TicketNote]:
    """The notes and events of all of the conversation's tickets."""
    notes = select(TicketNote).join(Ticket).where(Ticket.conversation_id == conversation_id)
    return list(session.scalars(notes.order_by(TicketNote.created_at)))


def change_tags(database: Database, ticket_id: str, *, add: Iterable[str], remove: str) -> None:
    with locked_ticket(database, ticket_id) as (_, ticket):
        tags = sorted({*ticket.tags, *map(as_tag, add)} - {remove, ""})
        if len(tags) > MOST_TAGS or any(len(tag) > LONGEST_TAG for tag in tags):
            raise InvalidInput(f"A ticket may have {MOST_TAGS} tags, of {LONGEST_TAG} characters each.")
        ticket.tags = tags


def as_tag(text: str) -> str:
    return " ".join(text.lower().split())
