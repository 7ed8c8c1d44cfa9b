"""Choose pages, then the places within them: all that is worth scoring for a query."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import bindparam, func, select

from agent.knowledge.query import Query
from agent.knowledge.shelves import Shelf
from stores.knowledge_index import KnowledgeIndex, among_chunks
from stores.scoring import Scores
from stores.sql import Database
from stores.tables import Chunk, Document, Section

CHUNKS = 30  # by meaning, and as many by words
PAGES, CHUNKS_OF_A_PAGE = 3, 40  # whose other places compete too, since a remedy need not repeat its symptom

_OF_A_PAGE = select(Chunk.id).where(Chunk.document_id == bindparam("page")).limit(CHUNKS_OF_A_PAGE)
_CHUNKS = (
    select(
        Chunk.id,
        # A document of 0.1.0 has no sections until it has been read again.
        func.coalesce(Chunk.section_id, Chunk.id).label("place_id"),
        Document.id.label("document_id"),
        Document.name.label("document"),
        Document.link,
        Chunk.title,
        Chunk.section,
        Chunk.page,
        Chunk.text,
        func.coalesce(Section.headings, Chunk.section).label("place_headings"),
        func.coalesce(Section.text, Chunk.text).label("place_text"),
        func.coalesce(Section.is_signpost, False).label("is_signpost"),
    )
    .join(Document, Document.id == Chunk.document_id)
    .outerjoin(Section, Section.id == Chunk.section_id)
    .where(Chunk.id.in_(bindparam("ids", expanding=True)))
    # Each row's audience is read as it is now, so this holds even if the shelf is out of date.
    .where(Document.full_audience.in_(bindparam("audiences", expanding=True)))
)


@dataclass(frozen=True)
class Hit:
    """A chunk in its place. `words` is its BM25 as a share of the best."""

    id: str
    place_id: str
    document_id: str
    document: str
    link: str | None
    title: str
    section: str
    page: int | None
    text: str
    place_headings: str
    place_text: str
    is_signpost: bool
    cosine: float
    words: float
    subject: float  # its cosine to the last exchange

    @property
    def rough_score(self) -> float:
        return self.cosine + self.words / 4


def hits_for(
    database: Database, index: KnowledgeIndex, shelf: Shelf, query: Query, limit: int
) -> tuple[list[Hit], bool]:
    """Best first, and whether the index named a chunk that SQL no longer has on this shelf."""
    views = [each for each in (query.weights, query.vector, query.subject) if each is not None]
    first = index.search(views[:2], max(CHUNKS, limit), shelf.in_the_index)
    wanted = {id_ for scores in first for id_ in scores}
    rows = _rows(database, shelf, wanted)
    hits = _hits(rows, first)
    if not hits:
        return [], bool(wanted)
    pages = list(dict.fromkeys(hit.document_id for hit in hits))[:PAGES]
    others = {row.id for page in pages for row in database.glance(_OF_A_PAGE, page=page)} - wanted
    rows, wanted = rows + _rows(database, shelf, others), wanted | others
    hits = _hits(rows, index.search(views, len(wanted), among_chunks(wanted)))
    return hits, len(hits) < len(wanted)


def by_place(hits: list[Hit]) -> list[list[Hit]]:
    """In the order of their best hits. Signposts have counted for their pages, and end here."""
    places: dict[str, list[Hit]] = {}
    for hit in hits:
        if not hit.is_signpost:
            places.setdefault(hit.place_id, []).append(hit)
    return list(places.values())


def _rows(database: Database, shelf: Shelf, ids: Collection[str]) -> list[dict[str, Any]]:
    found = database.glance(_CHUNKS, ids=list(ids), audiences=list(shelf.audiences)) if ids else []
    rows = [row._asdict() for row in found]
    return [
        row | {name: shelf.without_hidden_links(row[name]) for name in ("text", "place_text")} for row in rows
    ]


def _hits(rows: list[dict[str, Any]], scores: list[Scores]) -> list[Hit]:
    by_words, by_meaning, by_subject = [*scores, {}, {}][:3]
    most, least = max(by_words.values(), default=0) or 1, min(by_meaning.values(), default=0)
    hits = [
        Hit(
            **row,
            cosine=by_meaning.get(row["id"], least),
            words=by_words.get(row["id"], 0) / most,
            subject=by_subject.get(row["id"], 0),
        )
        for row in rows
    ]
    return sorted(hits, key=lambda hit: (-hit.rough_score, hit.id))
