"""The live pair of collections. SQL names it, so every replica switches at the same moment."""

import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from stores.embeddings import Embedder
from stores.knowledge_index import KnowledgeIndex
from stores.memory_index import MemoryIndex
from stores.qdrant import Qdrant, owned_by
from stores.sql import Database
from stores.tables import IndexState

_STATE = select(IndexState.__table__)


@dataclass(frozen=True)
class Generation:
    name: str
    knowledge: KnowledgeIndex
    memories: MemoryIndex


class Index:
    def __init__(
        self,
        database: Database,
        qdrant: Qdrant,
        load_embedder: Callable[[str, bool], Embedder],
        first_model: str,
    ) -> None:
        self._database = database
        self._qdrant = qdrant
        self._load_embedder = cache(load_embedder)
        self._opening = threading.Lock()
        self._open: Generation | None = None
        first = {"id": 1, "generation": secrets.token_hex(4), "embedding_model": first_model}
        with database.no_customer() as session:
            session.execute(database.insert(IndexState).values(first).on_conflict_do_nothing())
        self.last_seen = self.state()

    def state(self) -> IndexState:
        """As it is now. Every turn begins with this, so `last_seen` serves for the rest of it."""
        [row] = self._database.glance(_STATE)
        self.last_seen = state = IndexState(**row._asdict())
        return state

    def embedder(self, state: IndexState | None = None) -> Embedder:
        """Vectors that never meet the index's can come from the model last seen, which spares a query."""
        state = state or self.last_seen
        return self._load_embedder(state.embedding_model, bool(state.is_raw))

    def live(self, state: IndexState | None = None) -> Generation:
        state = state or self.state()
        with self._opening:
            if self._open is None or self._open.name != state.generation:
                self._open = self.open(state.generation, self.embedder(state))
            return self._open

    def open(self, name: str, embedder: Embedder) -> Generation:
        return Generation(
            name,
            KnowledgeIndex(self._qdrant, f"knowledge_{name}", embedder),
            MemoryIndex(self._qdrant, f"memories_{name}", embedder),
        )

    def lacks(self, *, chunks: int, memories: int) -> bool:
        """Whether the live collections hold fewer points than this."""
        name = self.live().name
        return (
            self._qdrant.count(f"knowledge_{name}") < chunks
            or self._qdrant.count(f"memories_{name}") < memories
        )

    def forget_customer(self, customer_id: str) -> None:
        """From every generation, since a rebuild may be under way."""
        for collection in self._qdrant.collections("memories_"):
            self._qdrant.delete(collection, owned_by("user_id", customer_id))

    def drop(self, name: str) -> None:
        for collection in (f"knowledge_{name}", f"memories_{name}"):
            self._qdrant.drop(collection)


def hold_knowledge(session: Session) -> None:
    """Hold off other writers of the documents until the commit."""
    session.execute(update(IndexState).values(knowledge_version=IndexState.knowledge_version))


def mark_knowledge_changed(session: Session) -> str:
    """Retire cached answers, and hold off other writers until the commit. Returns the live generation."""
    bump = update(IndexState).values(knowledge_version=IndexState.knowledge_version + 1)
    return session.scalars(bump.returning(IndexState.generation)).one()
