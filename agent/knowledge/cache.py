"""Answers that every customer may share, in SQL, for as long as the documents stay as they are."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass

import numpy as np
from sqlalchemy import delete, select

from agent.draft import Draft
from agent.events import Outcome
from agent.evidence import SEARCH_KNOWLEDGE
from agent.language.claims import read_claim
from stores.embeddings import Embedder
from stores.index import Index
from stores.sql import Database
from stores.tables import CachedAnswer, IndexState
from stores.text import normalise, terms

ALIKE = 0.88
LONGEST_QUESTION = 300
_FILLER = frozenset(
    terms("""hi hello hey thanks thank tell know explain wondering want like help possible able way get got go
    usually typically normally generally exactly actually really currently kindly question one anyone""")
)
_SAME = {
    terms(word)[0]: terms(words.split()[0])[0]
    for words in (
        "cost price charge fee",
        "buy purchase",
        "change modify edit alter",
        "find locate",
        "start begin",
        "delivery deliver",
    )
    for word in words.split()
}
# Searching ignores these, but they change what is asked.
_DECISIVE = re.compile(
    r"\b(?:when|where|why|who|how(?! (?:long|much|many))|before|after|above|below|during|until|more|most|only|again|all|should|must"
    r"|you|not|no|never|cannot|can't|won't)\b|n't\b"
)
_SPELLINGS = {"n't": "not", "no": "not", "can't": "cannot"}
_DIRECTION = re.compile(r"\b(from|into|than|instead of) (?:the |a |an |my |your )?(\w+)")


@dataclass(frozen=True)
class Hit:
    kind: str
    answer: CachedAnswer


class AnswerCache:
    def __init__(self, database: Database, index: Index, maker: str) -> None:
        """`maker` names all else that shapes an answer: the model and the prompt."""
        self._database = database
        self._index = index
        self._maker = maker

    def exact(self, draft: Draft) -> Hit | None:
        if not _may_share(draft):
            return None
        # Noted before any search, so that an answer from old text is filed under the old version.
        draft.knowledge_version = self._index.state().knowledge_version
        with self._database.no_customer() as session:
            answer = session.get(CachedAnswer, self._key(draft, _plain(draft.turn.text)))
        return Hit("exact", answer) if answer else None

    def semantic(self, draft: Draft) -> Hit | None:
        if draft.knowledge_version is None:
            return None
        same = select(CachedAnswer).where(
            CachedAnswer.meaning_key == self._key(draft, meaning(draft.turn.text))
        )
        with self._database.no_customer() as session:
            candidates = session.scalars(same.limit(20)).all()
        vector = _vector(self._index.embedder(), draft.turn.text) if candidates else b""
        return next((Hit("semantic", each) for each in candidates if are_alike(each.vector, vector)), None)

    def keep(self, draft: Draft, *, quotations: bool) -> None:
        window, steps = draft.window, draft.steps()
        if draft.knowledge_version is None or window.preface or window.earlier or draft.is_personal:
            return
        if not (draft.citations and steps and all(step.call.name == SEARCH_KNOWLEDGE for step in steps)):
            return
        if draft.trace["plan"]["calls"] != [SEARCH_KNOWLEDGE] or (
            draft.outcome != Outcome.ANSWERED and not quotations
        ):
            return
        row = self._database.insert(CachedAnswer).values(
            exact_key=self._key(draft, _plain(draft.turn.text)),
            meaning_key=self._key(draft, meaning(draft.turn.text)),
            message_id=draft.turn.message_id,
            knowledge_version=draft.knowledge_version,
            vector=_vector(self._index.embedder(), draft.turn.text),
            text=draft.text,
            outcome=draft.outcome,
            citations=[asdict(citation) for citation in draft.citations],
        )
        with self._database.locked_customer(draft.turn.customer_id) as session:
            session.execute(row.on_conflict_do_nothing())

    def _key(self, draft: Draft, question: object) -> str:
        return hashlib.sha256(
            json.dumps([self._maker, draft.strategy, draft.knowledge_version, question]).encode()
        ).hexdigest()

    def drop_outdated(self) -> None:
        current = select(IndexState.knowledge_version).scalar_subquery()
        with self._database.no_customer() as session:
            session.execute(delete(CachedAnswer).where(CachedAnswer.knowledge_version < current))


def meaning(question: str) -> list[list[str]]:
    """What two questions must share to share an answer. An embedding alone cannot tell "Pro" from "Basic"."""
    plain, claim = normalise(question), read_claim(question)
    return [
        sorted({_SAME.get(term, term) for term in terms(plain)} - _FILLER),
        sorted(_SPELLINGS.get(word, word) for word in _DECISIVE.findall(plain)),
        [" ".join([word, *terms(target)]) for word, target in _DIRECTION.findall(plain)],
        [f"{figure.value}{figure.unit}" for figure in claim.figures],
        re.findall(r"\b(?:plan|type|option|tier|size|class) (\w)\b|[+#]", plain),
    ]


def are_alike(one: bytes, other: bytes) -> bool:
    """Their lengths differ while the embedding model is being changed."""
    return len(one) == len(other) and bool(
        np.frombuffer(one, np.float32) @ np.frombuffer(other, np.float32) >= ALIKE
    )


def _vector(embedder: Embedder, question: str) -> bytes:
    return embedder.embed_one(question).astype(np.float32).tobytes()


def _may_share(draft: Draft) -> bool:
    """After anything but small talk, a message may be a follow-up."""
    window = draft.window
    has_context = (
        window.summary
        or window.attachments
        or any(
            entry.rounds
            or entry.message.citations
            or entry.message.resent
            or entry.message.role == "operator"
            for entry in window.earlier
        )
    )
    is_plain = draft.strategy != "simple" and len(draft.turn.text) <= LONGEST_QUESTION
    return is_plain and not has_context and not window.has_standing_rules


def _plain(question: str) -> str:
    return " ".join(question.casefold().split()).rstrip("?!. ")
