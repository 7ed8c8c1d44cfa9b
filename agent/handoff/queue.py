"""Reading tickets. Memories are read with a ticket and not stored in it, so a deleted one never shows."""

from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import select

from agent.conversations.summary import what_was_tried
from agent.conversations.transcript import find_conversation, messages_of
from agent.handoff.notes import notes_of
from agent.handoff.records import find_ticket
from agent.handoff.suggestions import internal_sources, latest_suggestion
from agent.handoff.teams import team_name
from agent.memory.recall import current_memories
from stores.audiences import Attributes
from stores.errors import InvalidInput
from stores.sql import Database
from stores.tables import Customer, Memory, Message, Ticket, TicketNote

CURSOR_TIME = "%Y%m%d%H%M%S%f"


@dataclass(frozen=True)
class Case:
    ticket: Ticket
    customer: Customer
    tried: list[str]
    memories: list[Memory]
    transcript: list[Message]
    notes: list[TicketNote]
    suggestion: str | None
    suggestion_is_internal: bool
    attributes: Attributes


def read_case(database: Database, ticket_id: str) -> Case:
    with database.staff() as session:
        ticket = find_ticket(session, ticket_id)
    with database.customer(ticket.customer_id) as session:
        messages = messages_of(session, ticket.conversation_id)
        conversation, latest = (
            find_conversation(session, ticket.conversation_id),
            latest_suggestion(session, ticket),
        )
        draft = latest if latest and not latest.fate else None
        return Case(
            ticket,
            session.get_one(Customer, ticket.customer_id),
            what_was_tried(messages),
            current_memories(session),
            messages,
            notes=[note for note in notes_of(session, ticket.conversation_id) if note.author],
            suggestion=draft.text if draft else None,
            suggestion_is_internal=bool(draft and internal_sources(session, draft, conversation)),
            attributes=conversation.attributes,
        )


def page_of_tickets(
    database: Database,
    limit: int,
    *,
    status: str | None,
    team: str | None,
    oldest_first: bool,
    after: str | None,
) -> tuple[list[tuple[Ticket, Customer]], str | None]:
    """Also returns the cursor of the next page, which stays valid if its ticket is deleted."""
    keys = (Ticket.created_at, Ticket.id)
    listed = select(Ticket, Customer).join(Customer)
    listed = listed.order_by(*(key if oldest_first else key.desc() for key in keys))
    if status:
        listed = listed.where(Ticket.status == status)
    if team:
        listed = listed.where(Ticket.team == team_name(team))
    if after:
        moment, ticket_id = _read_cursor(after)
        beyond, breaks_a_tie = (
            (Ticket.created_at > moment, Ticket.id > ticket_id)
            if oldest_first
            else (Ticket.created_at < moment, Ticket.id < ticket_id)
        )
        listed = listed.where(beyond | ((Ticket.created_at == moment) & breaks_a_tie))
    with database.staff() as session:
        rows = [(ticket, customer) for ticket, customer in session.execute(listed.limit(limit + 1))]
    if len(rows) <= limit:
        return rows, None
    last, _ = rows[limit - 1]
    return rows[:limit], f"{last.created_at:{CURSOR_TIME}}_{last.id}"


def _read_cursor(cursor: str) -> tuple[datetime, str]:
    try:
        moment, ticket_id = cursor.split("_", 1)
        return datetime.strptime(moment, CURSOR_TIME).replace(tzinfo=UTC), ticket_id
    except ValueError as error:
        raise InvalidInput("`after` must be the `next` of an earlier page.") from error
