"""The memories that a new fact may bear on. However many a customer has, it is compared with only a few."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from agent.learning.decide import Similar
from agent.memory.kinds import Fact
from agent.memory.recall import current_memories
from stores.index import Index
from stores.sql import Database
from stores.tables import Memory

MOST = 20  # of the nearest in meaning, and as many of the newest on its topic


@dataclass(frozen=True)
class Likeness:
    """It is measured outside any transaction, since embedding is slow."""

    cosines: Mapping[str, float]
    rows: int  # that the customer had then

    @classmethod
    def measured(
        cls, database: Database, index: Index, customer_id: str, text: str, most: int = MOST
    ) -> "Likeness":
        with database.customer(customer_id) as session:
            rows, unindexed = _rows(session), current_memories(session, ~Memory.indexed)
        cosines, embed = (
            index.live().memories.nearest(customer_id, text, most) if rows else {},
            index.embedder().embed_one,
        )
        return cls(cosines | {each.id: float(embed(each.text) @ embed(text)) for each in unindexed}, rows)

    def is_outdated(self, session: Session) -> bool:
        return _rows(session) != self.rows

    def similar(self, session: Session, fact: Fact, but: object = None) -> list[Similar]:
        """The likest first."""
        is_an_issue = (Memory.kind == "project") | (Memory.topic == "issue")
        is_kin = (
            is_an_issue & (Memory.topic != "resolved")
            if fact.topic == "resolved"
            else Memory.topic.in_([fact.topic, ""])
        )
        kin = select(Memory.id).where(Memory.status == "current", is_kin).order_by(Memory.stated_at.desc())
        wanted = {*self.cosines, *session.scalars(kin.limit(MOST))} - {but}
        return self.ranked(current_memories(session, Memory.id.in_(wanted)))

    def ranked(self, memories: list[Memory]) -> list[Similar]:
        return sorted(
            (Similar(each, self.cosines.get(each.id, 0)) for each in memories), key=lambda each: -each.cosine
        )


def _rows(session: Session) -> int:
    return session.scalars(select(func.count(Memory.id))).one()
