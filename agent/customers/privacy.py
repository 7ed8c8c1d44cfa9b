"""Erasing everything that is held about a customer."""

import logging
import time

from sqlalchemy import delete, func, select

from stores.index import Index
from stores.jobs import enqueue
from stores.sql import Database
from stores.tables import Customer, Erasure

log = logging.getLogger(__name__)

SCRUB = "scrub"
UNNOTICED_SECONDS = 0.5
REST = 20  # times as long as a scrub took, before the next: writers wait for each


class Privacy:
    def __init__(self, database: Database, index: Index) -> None:
        self._database = database
        self._index = index
        self._erasures_scrubbed, self._rested_at = 0, 0.0

    def erase(self, customer_id: str) -> int | None:
        """The rows go at once, and no job can write for this id again. Returns the job that clears the rest."""
        with self._database.customer(customer_id) as session:
            gone = delete(Customer).where(Customer.id == customer_id).returning(Customer.former_ids)
            if (former_ids := session.scalar(gone)) is None:
                return None
            for id_ in (customer_id, *former_ids):
                session.merge(Erasure(id=id_))
            job_id = enqueue(session, SCRUB, SCRUB, customer_id=customer_id)
        log.info("Erased customer %s", customer_id)
        return job_id

    def scrub(self, customer_id: str) -> None:
        self._index.forget_customer(customer_id)
        if (
            self._erasures() != self._erasures_scrubbed
        ):  # one pass serves all the erasures that came before it
            time.sleep(max(self._rested_at - time.monotonic(), 0))
            erasures, started = self._erasures(), time.monotonic()
            self._database.scrub()
            self._erasures_scrubbed = erasures
            self._rested_at = time.monotonic() + REST * max(time.monotonic() - started - UNNOTICED_SECONDS, 0)

    def _erasures(self) -> int:
        with self._database.no_customer() as session:
            return session.scalars(select(func.count(Erasure.id))).one()

    def erased(self) -> list[str]:
        with self._database.no_customer() as session:
            return list(session.scalars(select(Erasure.id).order_by(Erasure.created_at)))
