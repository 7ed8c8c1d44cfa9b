"""Answers that an admin wrote for one question. They are read from SQL, so that each holds at once."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from threading import Lock

import numpy as np
from sqlalchemy import select

from agent.corrections.likeness import compare, has_exact_parts_of, plain
from stores.audiences import ANYONE, Viewer
from stores.embeddings import Embedder, Vectors
from stores.errors import IndexUnavailable
from stores.index import Index
from stores.sql import Database
from stores.tables import Document
from stores.text import is_question, sentences

FOLDER = "answers/"
MAX_QUESTION, MAX_ANSWER = 400, 6000
NEAR = 0.4  # the cosine from which two questions are compared word by word
SAME = 0.54  # the likeness from which they ask the same
OWN_WORDING = 2.0  # stands for the likeness of the very words, and beats any other
MOST_CANDIDATES = 3
MOST_KEPT = 64  # sets of them, one for each mix of audiences


@dataclass(frozen=True)
class Correction:
    id: str
    document: str
    question: str
    wordings: list[str]  # other ways to ask it, which no customer sees
    answer: str
    link: str | None
    audience: str
    updated_at: datetime
    is_indexed: bool  # until then, a search finds its text from before the last edit

    @property
    def questions(self) -> list[str]:
        return [self.question, *self.wordings]

    @property
    def text(self) -> str:
        return "\n".join([*self.questions, self.answer])


@dataclass(frozen=True)
class Candidate:
    correction: Correction
    written: str  # the nearest of its questions
    asked: str  # and the part of the message that is nearest to that
    likeness: float


class Published:
    """The corrections as they stood at one moment, the newest first."""

    def __init__(self, corrections: list[Correction], embedder: Embedder) -> None:
        self.all = corrections
        self.by_document = {each.document: each for each in corrections}
        self.embedder = embedder
        # Of two with one wording, the one for the narrower audience wins, and then the newer.
        narrowest_first = sorted(
            corrections, key=lambda each: -bool(each.audience) - each.audience.count(";")
        )
        self._by_wording = {
            plain(text): each for each in reversed(narrowest_first) for text in each.questions
        }
        self._matrix: Vectors | None = None
        self._embedding = Lock()

    def with_wording(self, message: str) -> Correction | None:
        return self._by_wording.get(plain(message))

    def answering(self, message: str) -> Candidate | None:
        return next((each for each in self.candidates([message]) if each.likeness >= SAME), None)

    def candidates(self, wordings: Sequence[str]) -> list[Candidate]:
        """The corrections that any of these wordings may be asking for, the likeliest first."""
        found: list[Candidate] = []
        for asked in dict.fromkeys(part for text in wordings if self.all for part in _askings(text)):
            if correction := self.with_wording(asked):
                return [Candidate(correction, asked, asked, OWN_WORDING)]
            with suppress(IndexUnavailable):  # a hosted embedder is down, and only the very words can match
                found += self._near(asked)
        return sorted(found, key=lambda each: -each.likeness)[:MOST_CANDIDATES]

    def _near(self, asked: str) -> list[Candidate]:
        texts = list(self._by_wording)
        cosines = self._vectors() @ self.embedder.embed_one(plain(asked))
        near = (texts[place] for place in np.argsort(-cosines)[:20] if cosines[place] >= NEAR)
        found = []
        for text in [each for each in near if has_exact_parts_of(asked, each)][:MOST_CANDIDATES]:
            correction = self._by_wording[text]
            written = next(each for each in correction.questions if plain(each) == text)
            found.append(Candidate(correction, written, asked, compare(self.embedder, asked, written).score))
        return found

    def _vectors(self) -> Vectors:
        with self._embedding:  # or every waiting turn would embed them all
            if self._matrix is None:
                known = _vectors_by_wording(self.embedder)
                if new := [text for text in self._by_wording if text not in known]:
                    known.update(zip(new, self.embedder.embed(new), strict=True))
                self._matrix = np.array([known[text] for text in self._by_wording])
            return self._matrix


class Corrections:
    """Keeps them current. A change to one raises the knowledge version, which every replica sees."""

    def __init__(self, database: Database, index: Index) -> None:
        self._database = database
        self._index = index
        self._reading = Lock()
        self._version: tuple[int, str] | None = None

    def published(self, viewer: Viewer = ANYONE) -> Published:
        state = self._index.state()
        version = state.knowledge_version, state.embedding_model
        with self._reading:
            if version != self._version:
                corrections, embedder = self._read(), self._index.embedder(state)
                self._version, self._audiences = version, {each.audience for each in corrections}
                self._for = lru_cache(MOST_KEPT)(
                    lambda audiences: Published(
                        [each for each in corrections if each.audience in audiences], embedder
                    )
                )
            return self._for(frozenset(filter(viewer.is_in, self._audiences)))

    def _read(self) -> list[Correction]:
        newest_first = (
            select(Document).where(Document.question.is_not(None)).order_by(Document.updated_at.desc())
        )
        with self._database.no_customer() as session:
            return [
                Correction(
                    row.id,
                    row.name,
                    str(row.question),
                    row.wordings or [],
                    str(row.answer),
                    row.link,
                    row.full_audience,
                    row.updated_at,
                    is_indexed=row.status == "ready",
                )
                for row in session.scalars(newest_first)
            ]


@lru_cache(maxsize=2)
def _vectors_by_wording(embedder: Embedder) -> dict[str, Vectors]:
    """Kept between versions, so that a new correction costs one embedding."""
    return {}


def _askings(message: str) -> list[str]:
    """The message, and its question if that stands amid other sentences."""
    questions = [each for each in sentences(message)[-20:] if is_question(each)]
    return [
        each for each in [message, *(questions if len(questions) == 1 else [])] if len(each) <= MAX_QUESTION
    ]
