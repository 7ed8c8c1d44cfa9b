"""Searching the company's documents, by meaning and by words at once."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import select

from agent.events import Citation
from agent.evidence import Evidence
from agent.knowledge.query import build_query
from stores.index import Index
from stores.knowledge_index import searchable
from stores.scoring import rescale
from stores.sql import Database
from stores.tables import Chunk, Document, IndexState
from stores.text import terms

CANDIDATES = 40
CODE_BONUS = 0.5
SECOND_PASSAGE_BONUS = 0.25
REPEAT_DISCOUNT = 0.5
WORDS_WEIGHT, ENOUGH, CERTAIN = 0.4, 0.6, 0.9
_CODE = re.compile(r"\b[a-z]{1,10}[-_]?\d{3,}[a-z]?\b")


@dataclass(frozen=True)
class Passage:
    id: str
    document: str
    title: str
    section: str
    page: int | None
    link: str | None
    text: str
    score: float
    similarity: float

    def evidence(self) -> Evidence:
        citation = Citation(self.document, self.title, self.text, self.section, self.page, self.link)
        headings = " › ".join(filter(None, [self.title, self.section]))
        return Evidence("passage", self.text, headings, self.id, citation)


class Knowledge:
    def __init__(self, database: Database, index: Index) -> None:
        self._database = database
        self._index = index

    def search(self, text: str, earlier: Sequence[tuple[str, str]] = (), limit: int = 3) -> list[Passage]:
        state = self._index.state()
        while True:
            passages, some_are_stale = self._candidates(state, text, earlier, max(CANDIDATES, limit))
            before, state = state, self._index.state() if some_are_stale else state
            # A document replaced between the two reads would be missing, so the search is repeated.
            if state.knowledge_version == before.knowledge_version:
                return _by_document(passages)[:limit]

    def _candidates(
        self, state: IndexState, text: str, earlier: Sequence[tuple[str, str]], count: int
    ) -> tuple[list[Passage], bool]:
        query = build_query(self._index.embedder(state), text, earlier)
        by_meaning, by_words = self._index.live(state).knowledge.search(query.vector, query.weights, count)
        meaning, words = rescale(by_meaning), rescale(by_words)
        found = meaning.keys() | words.keys()
        columns = (Chunk.id, Document.name, Chunk.title, Chunk.section, Chunk.page, Document.link, Chunk.text)
        with self._database.no_customer() as session:
            rows = session.execute(select(*columns).join(Document).where(Chunk.id.in_(found))).all()
        codes = _codes(text)
        passages = []
        for row in rows:
            score = (meaning.get(row.id, 0) + words.get(row.id, 0)) / 2
            if codes:
                score += CODE_BONUS * len(codes & _codes(row.text)) / len(codes)
            passages.append(Passage(*row, score=score, similarity=by_meaning.get(row.id, 0)))
        return passages, len(rows) < len(found)


def _codes(text: str) -> set[str]:
    return {re.sub("[-_]", "", code) for code in _CODE.findall(text.lower())}


def _by_document(passages: list[Passage]) -> list[Passage]:
    """A second good passage speaks for its document, but should not crowd out the other documents."""
    documents: dict[str, list[Passage]] = {}
    for passage in sorted(passages, key=lambda passage: (-passage.score, passage.id)):
        documents.setdefault(passage.document, []).append(passage)
    ranked = []
    for best, *others in documents.values():
        ranked.append(
            replace(best, score=best.score + SECOND_PASSAGE_BONUS * (others[0].score if others else 0))
        )
        ranked += [replace(other, score=other.score * REPEAT_DISCOUNT) for other in others]
    return sorted(ranked, key=lambda passage: -passage.score)


def confidence(question: str, passages: Sequence[Passage]) -> float:
    """How likely the passages are to hold the answer. Being on its subject is not enough: they need its words."""
    asked = set(terms(question))

    def judge(passage: Passage) -> float:
        held = set(terms(searchable(passage.title, passage.section, passage.text)))
        return passage.similarity + WORDS_WEIGHT * (len(asked & held) / len(asked) if asked else 0.5)

    return max(map(judge, passages), default=0)
