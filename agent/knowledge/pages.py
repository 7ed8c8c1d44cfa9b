"""Places by their page or their id, without a search."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, select

from agent.knowledge.search import Knowledge, Place
from stores.audiences import Viewer
from stores.sql import Database
from stores.tables import Chunk, Document, Section

MOST_PLACES = 100


@dataclass(frozen=True)
class Pages:
    database: Database
    knowledge: Knowledge

    def of(self, viewer: Viewer, document: str, start: int = 0) -> list[Place]:
        return self._read(viewer, Document.name == document, start)

    def place(self, viewer: Viewer, place_id: str) -> Place | None:
        return next(iter(self._read(viewer, Section.id == place_id, 0)), None)

    def _read(self, viewer: Viewer, wanted: ColumnElement[bool], start: int) -> list[Place]:
        shelf = self.knowledge.seen_by(viewer).shelf()
        its_chunks = select(Chunk.title).where(
            Chunk.document_id == Section.document_id, Chunk.section_id == Section.id
        )
        rows = (
            select(Section, Document.name, Document.link, its_chunks.limit(1).scalar_subquery())
            .join(Document)
            .where(wanted, shelf.in_sql, ~Section.is_signpost)
            .order_by(Section.position)
        )
        with self.database.no_customer() as session:
            return [
                Place(
                    name,
                    title or name,
                    row.headings,
                    shelf.without_hidden_links(row.text),
                    row.id,
                    row.page,
                    link,
                )
                for row, name, link, title in session.execute(rows.offset(start).limit(MOST_PLACES))
            ]
