"""Making a document searchable. Vectors go in first, then one SQL commit swaps the old text for the new."""

import json
import uuid
from dataclasses import asdict

from sqlalchemy import delete, select, update
from sqlalchemy.orm import undefer

from kb_ingest.chunk import chunk
from kb_ingest.sandbox import Sandbox
from stores.errors import IndexUnavailable, Unreadable
from stores.index import Index, mark_knowledge_changed
from stores.sql import Database
from stores.tables import Chunk, Document


class Publisher:
    def __init__(self, database: Database, index: Index, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._database = database
        self._index = index

    def publish(self, document_id: str, *, is_new: bool = False) -> None:
        """Bring the index in line with the document as it now stands. Safe to repeat from any point."""
        with self._database.no_customer() as session:
            document = session.get(Document, document_id, options=[undefer(Document.content)])
        if document is None:
            self._index.live().knowledge.prune(document_id, keep=[])
            return
        try:
            chunks = self._chunks(document)
        except Unreadable as error:
            self.mark_failed(document_id, str(error), digest=document.digest)
            with self._database.no_customer() as session:
                live = session.scalars(select(Chunk.id).where(Chunk.document_id == document_id)).all()
            self._index.live().knowledge.prune(document_id, keep=live)  # a version that this one overtook
            return
        generation = self._index.live()
        generation.knowledge.add(chunks)
        with self._database.no_customer() as session:
            if mark_knowledge_changed(session) != generation.name:
                raise IndexUnavailable("The index was rebuilt meanwhile.")
            unchanged = update(Document).where(Document.id == document_id, Document.digest == document.digest)
            if not session.scalar(unchanged.values(status="ready", error=None).returning(Document.id)):
                return  # replaced or deleted meanwhile, and that change has a job of its own
            session.execute(delete(Chunk).where(Chunk.document_id == document_id))
            session.add_all(chunks)
        if not is_new:  # in local mode this scans every point, and each later version has a job of its own
            generation.knowledge.prune(document_id, keep=[row.id for row in chunks])

    def mark_failed(self, document_id: str, cause: str, *, digest: str | None = None) -> None:
        """The chunks of the last good version stay live."""
        failed = update(Document).where(Document.id == document_id).values(status="failed", error=cause)
        with self._database.no_customer() as session:
            session.execute(failed.where(Document.digest == digest) if digest else failed)

    def _chunks(self, document: Document) -> list[Chunk]:
        parsed = self._sandbox.parse(document.suffix, document.content)
        chunks: dict[str, Chunk] = {}
        for piece in chunk(document.name, parsed, self._index.embedder().count_tokens):
            chunk_id = str(
                uuid.uuid5(uuid.UUID(document.id), json.dumps([piece.title, piece.section, piece.text]))
            )
            chunks.setdefault(chunk_id, Chunk(id=chunk_id, document_id=document.id, **asdict(piece)))
        if not chunks:
            raise Unreadable("Empty: the document has no text.")
        return list(chunks.values())
