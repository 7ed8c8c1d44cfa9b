"""Changing memories: in SQL first, with a job that makes Qdrant follow."""

import logging
from contextlib import suppress
from dataclasses import asdict, replace
from typing import cast

from sqlalchemy import select
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from agent.language.secrets import without_secrets
from agent.memory.kinds import Category, Fact, Kind, Source
from agent.memory.topics import topic_of_a_fact
from stores.errors import NotFound, Unavailable
from stores.index import Index
from stores.jobs import enqueue
from stores.sql import Database
from stores.tables import Erasure, Memory, now

log = logging.getLogger(__name__)

INDEX_MEMORIES = "index_memories"


class Memories:
    def __init__(self, database: Database, index: Index) -> None:
        self._database = database
        self._index = index

    def add(self, customer_id: str, fact: Fact, *, correcting: str | None = None) -> Memory:
        """Store it as given, less any secret. Its topic lets a later statement supersede it."""
        fact = replace(fact, text=without_secrets(fact.text))
        topic = fact.topic or topic_of_a_fact(self._index.embedder(), fact.text)
        with self._database.locked_customer(customer_id) as session:
            wrong = _current(session, correcting) if correcting else None
            memory = insert(session, customer_id, replace(fact, topic=topic))
            if wrong:
                end(session, wrong, "superseded", memory)
        self.index_now(customer_id)
        return memory

    def correct(self, customer_id: str, memory_id: str, text: str, source: Source) -> Memory:
        with self._database.customer(customer_id) as session:
            wrong = _current(session, memory_id)
        kind, category = cast(Kind, wrong.kind), cast(Category, wrong.category)
        fact = Fact(text, kind, category, source, expires_at=wrong.expires_at)
        if wrong.for_staff and source == "staff":
            fact = replace(fact, topic=wrong.topic, public_text=wrong.public_text)
        return self.add(customer_id, fact, correcting=memory_id)

    def delete(self, customer_id: str, memory_id: str) -> None:
        with self._database.locked_customer(customer_id) as session:
            memory = session.get(Memory, memory_id)
            if memory is None or memory.status == "deleted":
                raise NotFound("No such memory.")
            destroy(session, memory)
        self.index_now(customer_id)

    def history(self, customer_id: str, memory_id: str | None = None) -> list[Memory]:
        """What was believed, oldest first: everything, or one memory's line of versions."""
        self.prune(customer_id)
        with self._database.customer(customer_id) as session:
            rows = session.scalars(
                select(Memory).where(Memory.status != "deleted").order_by(Memory.stated_at)
            ).all()
            if memory_id is None:
                return list(rows)
            by_id = {row.id: row for row in rows}
            if memory_id not in by_id:
                raise NotFound("No such memory.")
            newest = by_id[memory_id]
            while newest.superseded_by in by_id:
                newest = by_id[newest.superseded_by]
            line = _with_earlier_versions(session, newest)
            return [row for row in rows if row in line]

    def prune(self, customer_id: str) -> None:
        """Destroy the customer's expired memories."""
        expired = select(Memory).where(Memory.status == "current", Memory.expires_at <= now())
        with self._database.customer(customer_id) as session:
            if session.scalar(expired.limit(1)) is None:
                return
        with self._database.locked_customer(customer_id) as session:
            for memory in session.scalars(expired).all():
                for version in _blank(session, memory):
                    version.topic = "expired"  # a deleted memory's topic blocks relearning

    def prune_everyone(self) -> None:
        owners = select(Memory.customer_id).where(Memory.status == "current", Memory.expires_at <= now())
        with self._database.staff() as session:
            customers = session.scalars(owners.distinct()).all()
        for customer_id in customers:
            with suppress(NotFound):
                self.prune(customer_id)

    def index_now(self, customer_id: str) -> None:
        """Make changes searchable without waiting for their job, which remains as the guarantee."""
        try:
            self.index(customer_id)
        except (Unavailable, OperationalError) as error:
            log.warning("Indexing is left to the worker: %s", error)

    def index(self, customer_id: str) -> None:
        """Each is written under the customer's lock, so that an erasure cannot slip between the read and the write.
        It is embedded before that, since in SQLite that lock is everyone's.
        """
        with self._database.customer(customer_id) as session:
            waiting = session.scalars(select(Memory).where(~Memory.indexed)).all()
        for seen in waiting:
            if seen.status == "current":
                self._index.embedder().embed_one(seen.text)  # Mem0 finds it among the recent ones
            with self._database.locked_customer(customer_id) as session:
                if (memory := session.get(Memory, seen.id)) and not memory.indexed:
                    self._index.live().memories.mirror(memory)
                    memory.indexed = True


def insert(session: Session, customer_id: str, fact: Fact) -> Memory:
    memory = Memory(customer_id=customer_id, **asdict(fact))
    session.add(memory)
    _reindex(session, memory)
    return memory


def end(session: Session, memory: Memory, status: str, successor: Memory | None = None) -> None:
    memory.status, memory.ended_at, memory.superseded_by = status, now(), successor.id if successor else None
    _reindex(session, memory)


def destroy(session: Session, memory: Memory) -> None:
    """With its earlier versions, and for good: a restore does not bring them back."""
    for version in _blank(session, memory):
        session.merge(Erasure(id=version.id))


def _blank(session: Session, memory: Memory) -> list[Memory]:
    versions = _with_earlier_versions(session, memory)
    for version in versions:
        version.text, version.quote, version.public_text = "", "", None
        end(session, version, "deleted")
    return versions


def _with_earlier_versions(session: Session, memory: Memory) -> list[Memory]:
    line, last = [], [memory]
    while last:
        line += last
        last = list(session.scalars(select(Memory).where(Memory.superseded_by.in_([row.id for row in last]))))
    return line


def _reindex(session: Session, memory: Memory) -> None:
    memory.indexed = False
    enqueue(session, INDEX_MEMORIES, f"index:{memory.customer_id}", customer_id=memory.customer_id)


def _current(session: Session, memory_id: str) -> Memory:
    memory = session.get(Memory, memory_id)
    if memory is None or memory.status != "current":
        raise NotFound("No such memory.")
    return memory
