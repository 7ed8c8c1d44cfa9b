"""Answers that customers with the same documents may share, in SQL, for as long as the documents stay as they are."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from sqlalchemy import Executable, bindparam, delete, exists, select, update

from agent.answer.sameness import are_alike, meaning
from agent.context import Context
from agent.evidence import OF_THE_DOCUMENTS
from agent.knowledge.search import Knowledge
from agent.profile import Profile
from stores.embeddings import Embedder
from stores.errors import IndexUnavailable, NotFound
from stores.index import Index
from stores.sql import Database
from stores.tables import CachedAnswer, IndexState, Message

LONGEST_QUESTION = 300
_SHARED = select(CachedAnswer.__table__).where(~CachedAnswer.withdrawn)
_EXACT = _SHARED.where(CachedAnswer.exact_key == bindparam("key"))
_ALIKE = _SHARED.where(CachedAnswer.meaning_key == bindparam("key")).limit(20)


@dataclass(frozen=True)
class Hit:
    kind: str
    answer: CachedAnswer


@dataclass(frozen=True)
class Slot:
    """Where an answer may be kept. It is noted before the search, so that old text is filed under its own version."""

    exact_key: str
    meaning_key: str
    knowledge_version: int


class AnswerCache:
    def __init__(
        self,
        database: Database,
        index: Index,
        knowledge: Knowledge,
        maker: str,
        only_asks: Callable[[str], bool],
    ) -> None:
        """`maker` names all else that shapes an answer: the model and the prompt."""
        self._database = database
        self._index = index
        self._knowledge = knowledge
        self._maker = maker
        self._only_asks = only_asks

    def look_up(self, context: Context, strategy: str, profile: Profile) -> Hit | Slot | None:
        """None if this message may neither get a shared answer nor give one."""
        text, window = context.turn.text, context.window
        if context.turn.handoff_reason or len(text) > LONGEST_QUESTION:
            return None
        if window.has_a_subject() or window.awaited() or window.has_standing_rules:
            return None
        state = self._index.state()
        version, shelf = state.knowledge_version, self._knowledge.seen_by(context.viewer).shelf(state)
        made_by = [self._maker, strategy, repr(profile), version, sorted(shelf.audiences)]
        exact_key = _key(made_by, _plain(text))
        for exact in self._shared(_EXACT, exact_key):
            return Hit("exact", exact)
        if not self._only_asks(text):
            return None
        meaning_key = _key(made_by, meaning(text))
        candidates = self._shared(_ALIKE, meaning_key)
        try:
            vector = _vector(self._index.embedder(), text) if candidates else b""
        except IndexUnavailable:
            return None
        found = next((each for each in candidates if are_alike(each.vector, vector)), None)
        return Hit("semantic", found) if found else Slot(exact_key, meaning_key, version)

    def _shared(self, statement: Executable, key: str) -> list[CachedAnswer]:
        return [CachedAnswer(**row._asdict()) for row in self._database.glance(statement, key=key)]

    def keep(
        self,
        context: Context,
        slot: Slot,
        text: str,
        *,
        outcome: str,
        citations: list[dict[str, Any]],
        choices: list[dict[str, Any]],
        rounds: list[list[dict[str, Any]]],
        check: list[dict[str, Any]],
    ) -> None:
        """Only if the prompt held nothing about the customer, and nothing but articles was searched."""
        steps = [step for each in rounds for step in each]
        if context.window.preface or context.window.earlier or not (citations and steps):
            return
        if any(step["call"]["name"] not in OF_THE_DOCUMENTS for step in steps):
            return
        try:
            vector = _vector(self._index.embedder(), context.turn.text)
        except IndexUnavailable:
            return
        # A query is the asker's own words, and a sentence that was not sent may repeat them.
        making = {
            "steps": [step | {"call": step["call"] | {"arguments": {}}} for step in steps],
            "check": [each for each in check if each["sent"]],
        }
        row = self._database.insert(CachedAnswer).values(
            **asdict(slot),
            message_id=context.turn.message_id,
            vector=vector,
            text=text,
            outcome=outcome,
            citations=citations,
            choices=choices,
            making=making,
        )
        with self._database.locked_customer(context.turn.customer_id) as session:
            if not session.scalar(select(exists().where(CachedAnswer.withdrawn, CachedAnswer.text == text))):
                session.execute(row.on_conflict_do_nothing())

    def withdraw(self, scope: str, reply_id: str) -> int:
        """Stop sharing this reply's words, under any question. Returns how many entries had them."""
        with self._database.customer(scope) as session:
            reply = session.get(Message, reply_id)
            if reply is None or reply.role == "user":
                raise NotFound("No such reply.")
        same = update(CachedAnswer).where(CachedAnswer.text == reply.content, ~CachedAnswer.withdrawn)
        with self._database.no_customer() as session:
            return len(session.scalars(same.values(withdrawn=True).returning(CachedAnswer.exact_key)).all())

    def drop_outdated(self) -> None:
        current = select(IndexState.knowledge_version).scalar_subquery()
        with self._database.no_customer() as session:
            session.execute(delete(CachedAnswer).where(CachedAnswer.knowledge_version < current))


def _key(made_by: list[Any], question: object) -> str:
    return hashlib.sha256(json.dumps([*made_by, question]).encode()).hexdigest()


def _vector(embedder: Embedder, question: str) -> bytes:
    return embedder.embed_one(question).astype(np.float32).tobytes()


def _plain(question: str) -> str:
    return " ".join(question.casefold().split()).rstrip("?!. ")
