"""Searching the company's documents, by meaning and by words at once."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import select

from agent.knowledge.corrections import Corrections
from agent.knowledge.query import build_query
from agent.knowledge.vocabulary import Vocabularies, Vocabulary
from stores.index import Index
from stores.scoring import rescale
from stores.sql import Database
from stores.tables import Chunk, Document, IndexState

CANDIDATES = 40
CODE_BONUS = 0.5
SECOND_PASSAGE_BONUS = 0.25
REPEAT_DISCOUNT = 0.5
USUAL_COSINE = 0.42  # stands in while a hosted embedder is down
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


class Knowledge:
    def __init__(self, database: Database, index: Index) -> None:
        self._database = database
        self._index = index
        self._vocabularies = Vocabularies(database)
        self.corrections = Corrections(database, index)

    def vocabulary(self, state: IndexState | None = None) -> Vocabulary:
        """Of the state last seen, unless another is given. A turn asks a dozen times."""
        return self._vocabularies.at((state or self._index.last_seen).knowledge_version)

    def spelt(self, text: str) -> str:
        """With typos mended. A word that the embedder knows in one piece is a real word."""
        return self.vocabulary().corrected(text, lambda word: self._index.embedder().count_tokens(word) == 1)

    def search(self, text: str, earlier: Sequence[tuple[str, str]] = (), limit: int = 3) -> list[Passage]:
        state, text = self._index.state(), self.spelt(text)
        while True:
            passages, some_are_stale = self._candidates(state, text, earlier, max(CANDIDATES, limit))
            before, state = state, self._index.state() if some_are_stale else state
            # A document replaced between the two reads would be missing, so the search is repeated.
            if state.knowledge_version == before.knowledge_version:
                return _by_document(passages)[:limit]

    def _candidates(
        self, state: IndexState, text: str, earlier: Sequence[tuple[str, str]], count: int
    ) -> tuple[list[Passage], bool]:
        vocabulary = self.vocabulary(state)
        query = build_query(self._index.embedder(state), vocabulary, text, earlier)
        by_meaning, by_words = self._index.live(state).knowledge.search(query.vector, query.weights, count)
        meaning, words = rescale(by_meaning), rescale(by_words)
        found = meaning.keys() | words.keys()
        columns = (Chunk.id, Document.name, Chunk.title, Chunk.section, Chunk.page, Document.link, Chunk.text)
        with self._database.no_customer() as session:
            rows = session.execute(select(*columns).join(Document).where(Chunk.id.in_(found))).all()
        codes = _codes(text)
        at_most = min(by_meaning.values(), default=USUAL_COSINE)  # for what only the words found
        passages = []
        for row in rows:
            score = (meaning.get(row.id, 0) + words.get(row.id, 0)) / 2
            if codes:
                score += CODE_BONUS * len(codes & _codes(row.text)) / len(codes)
            passages.append(Passage(*row, score=score, similarity=by_meaning.get(row.id, at_most)))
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
