"""Every ticket, for a spreadsheet."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import or_, select

from stores.sql import Database
from stores.tables import Customer, Ticket

BATCH = 500


def every_ticket(database: Database) -> Iterator[tuple[Ticket, str]]:
    """Newest first, each with its customer's name. No transaction stays open while a slow reader waits."""
    name = select(Customer.name).where(Customer.id == Ticket.customer_id).scalar_subquery()
    newest = select(Ticket, name).order_by(Ticket.created_at.desc(), Ticket.id.desc()).limit(BATCH)
    older: list[Any] = []
    while True:
        with database.staff() as session:
            rows = [(ticket, name) for ticket, name in session.execute(newest.where(*older))]
        if not rows:
            return
        yield from rows
        last = rows[-1][0]
        older = [
            Ticket.created_at <= last.created_at,
            or_(Ticket.created_at < last.created_at, Ticket.id < last.id),
        ]
