"""The switch that sends every message to people, on every replica."""

from sqlalchemy import delete

from stores.sql import Database
from stores.tables import SharedValue

PAUSED = "paused"


class Pause:
    def __init__(self, database: Database) -> None:
        self._database = database

    def reason(self) -> str | None:
        """None while the agent answers."""
        with self._database.no_customer() as session:
            return "The assistant is paused." if session.get(SharedValue, PAUSED) else None

    def set(self, paused: bool) -> None:
        on = self._database.insert(SharedValue).values(name=PAUSED, value="").on_conflict_do_nothing()
        with self._database.no_customer() as session:
            session.execute(on if paused else delete(SharedValue).where(SharedValue.name == PAUSED))
