"""Tickets, for a spreadsheet."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import or_, select

from agent.conversations.filters import Period
from stores.sql import Database
from stores.tables import Customer, Digest, Ticket

BATCH = 500


def tickets_opened_in(database: Database, period: Period) -> Iterator[tuple[Ticket, Customer]]:
    """Newest first. No transaction stays open while a slow reader waits."""
    newest = select(Ticket, Customer).join(Customer).where(*period.holds(Ticket.created_at))
    if period.brand:
        newest = newest.where(
            Ticket.conversation_id.in_(
                select(Digest.conversation_id).where(*Period(brand=period.brand).within())
            )
        )
    newest = newest.order_by(Ticket.created_at.desc(), Ticket.id.desc()).limit(BATCH)
    older: list[Any] = []
    while True:
        with database.staff() as session:
            rows = [(ticket, customer) for ticket, customer in session.execute(newest.where(*older))]
        if not rows:
            return
        yield from rows
        last = rows[-1][0]
        older = [
            Ticket.created_at <= last.created_at,
            or_(Ticket.created_at < last.created_at, Ticket.id < last.id),
        ]
