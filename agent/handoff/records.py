"""Finding a ticket, and locking it while it is changed."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import select
from sqlalchemy.orm import Session

from agent.conversations.transcript import WITH_PEOPLE
from stores.errors import Conflict, NotFound
from stores.sql import Database
from stores.tables import Ticket


def find_ticket(session: Session, ticket_id: str) -> Ticket:
    if ticket := session.get(Ticket, ticket_id):
        return ticket
    raise NotFound("No such ticket.")


def latest_ticket(session: Session, conversation_id: str) -> Ticket | None:
    tickets = select(Ticket).where(Ticket.conversation_id == conversation_id)
    return session.scalar(tickets.order_by(Ticket.created_at.desc()).limit(1))


@contextmanager
def locked_ticket(database: Database, ticket_id: str) -> Iterator[tuple[Session, Ticket]]:
    """The ticket, in a transaction that locks its customer on every replica."""
    with database.staff() as session:
        customer_id = find_ticket(session, ticket_id).customer_id
    with database.locked_customer(customer_id) as session:
        yield session, find_ticket(session, ticket_id)


@contextmanager
def locked_active_ticket(database: Database, ticket_id: str) -> Iterator[tuple[Session, Ticket]]:
    with locked_ticket(database, ticket_id) as (session, ticket):
        check_active(ticket)
        yield session, ticket


def check_active(ticket: Ticket) -> None:
    if ticket.status not in WITH_PEOPLE:
        raise Conflict(f"This ticket has ended: it was {ticket.status.replace('_', ' ')}.")
