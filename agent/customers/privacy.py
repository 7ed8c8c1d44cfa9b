"""Everything that is held about a customer: exporting it, and erasing it."""

import logging
from base64 import b64encode
from typing import Any

from sqlalchemy import delete, inspect, select

from stores.errors import NotFound
from stores.index import Index
from stores.jobs import enqueue
from stores.sql import Database
from stores.tables import Customer, Erasure, Personal

log = logging.getLogger(__name__)

SCRUB = "scrub"


class Privacy:
    def __init__(self, database: Database, index: Index) -> None:
        self._database = database
        self._index = index

    def export(self, customer_id: str) -> dict[str, Any]:
        """Every row of every table of customer data, so that a new table cannot be forgotten."""
        with self._database.customer(customer_id) as session:
            customer = session.get(Customer, customer_id)
            if customer is None:
                raise NotFound("No such customer.")
            tables: list[Any] = Personal.__subclasses__()
            held = {
                table.__tablename__: [
                    _columns(row) for row in session.scalars(select(table).order_by(table.created_at))
                ]
                for table in tables
            }
            return {"customer": _columns(customer), **held}

    def erase(self, customer_id: str) -> int | None:
        """The rows go at once, and no job can write for this id again. Returns the job that clears the rest."""
        with self._database.customer(customer_id) as session:
            if not session.scalar(delete(Customer).where(Customer.id == customer_id).returning(Customer.id)):
                return None
            session.merge(Erasure(id=customer_id))
            job_id = enqueue(session, SCRUB, SCRUB, customer_id=customer_id)
        log.info("Erased customer %s", customer_id)
        return job_id

    def scrub(self, customer_id: str) -> None:
        self._index.forget_customer(customer_id)
        self._database.scrub()

    def erased(self) -> list[str]:
        with self._database.no_customer() as session:
            return list(session.scalars(select(Erasure.id).order_by(Erasure.created_at)))


def _columns(row: Any) -> dict[str, Any]:
    values = {column.key: getattr(row, column.key) for column in inspect(type(row)).column_attrs}
    return {
        name: b64encode(value).decode() if isinstance(value, bytes) else value
        for name, value in values.items()
    }
