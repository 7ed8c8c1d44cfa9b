"""Making a document searchable. Vectors go in first, then one SQL commit swaps the old text for the new."""

import json
import uuid
from collections import defaultdict
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from threading import Lock

from sqlalchemy import Update, delete, exists, func, or_, select, update
from sqlalchemy.orm import Session, aliased, undefer

from kb_ingest.audiences import full_audience
from kb_ingest.documents import MAX_NAME, PUBLISH
from kb_ingest.limits import SHELL
from kb_ingest.links import linked_names, resolve_links
from kb_ingest.parsers.audience import own_audience
from kb_ingest.places import places
from kb_ingest.sandbox import OUT_OF_MEMORY, Sandbox
from kb_ingest.sections import HEADING_CHARACTERS, sections
from kb_ingest.site_names import affix_of, site_name, without_site_name
from stores.errors import IndexUnavailable, Unavailable, Unreadable
from stores.index import Index, mark_knowledge_changed
from stores.jobs import enqueue
from stores.knowledge_index import searchable
from stores.sql import Database
from stores.tables import Chunk, Document, DocumentLink, Job, Section
from stores.text import UNSTORABLE, shorten, terms

# Raise this whenever the same bytes would be read differently. Stored documents are then read again.
READ_VERSION = 4
REREAD_AT_ONCE = 50  # so that an upload never waits behind a whole library
MAX_UNFINISHED = 3
KILLED = (
    f"Too large: the service died {MAX_UNFINISHED} times while reading it, most likely for lack of memory. "
    "Split the file."
)
_FINISHED = {"read_version": READ_VERSION, "unfinished_readings": 0}


@dataclass
class _Reading:
    facts: dict[str, object]  # for the document's own row
    links: list[DocumentLink]
    sections: list[Section] = field(default_factory=list)
    chunks: dict[str, Chunk] = field(default_factory=dict)


class Publisher:
    def __init__(self, database: Database, index: Index, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._suspects = Lock()
        self._database = database
        self._index = index
        self._site_names: dict[str | None, str | None] = {}  # by source
        self._named_at = -1  # the knowledge version

    def publish(self, document_id: str, is_new: bool = False) -> None:
        """Safe to repeat. Searchers see the old chunks, and then the new: one transaction swaps them."""
        with self._database.no_customer() as session:
            document = session.get(Document, document_id, options=[undefer(Document.content)])
        if document is None:
            self._index.live().knowledge.prune(document_id, keep=[])
            return
        # Documents that were being read when the service died are retried one at a time, to find the culprit.
        with self._suspects if document.unfinished_readings else nullcontext():
            self._count_unfinished(document, document.unfinished_readings + 1)
            try:
                if document.unfinished_readings >= MAX_UNFINISHED:
                    raise Unreadable(KILLED)
                self._replace(document, self._read(document), is_new)
            except Unreadable as error:
                self._refuse(document, str(error))
            except MemoryError:
                self._refuse(document, OUT_OF_MEMORY)
            except Exception as error:
                self._count_unfinished(document, 0)
                if isinstance(error, Unavailable):
                    self._say_why_it_waits(document, error)
                raise

    def _say_why_it_waits(self, document: Document, error: Unavailable) -> None:
        waiting = _unchanged(document).where(Document.status == "pending")
        with self._database.no_customer() as session:
            session.execute(waiting.values(error=f"Waiting: {error} It is tried again by itself."))

    def _count_unfinished(self, document: Document, count: int) -> None:
        with self._database.no_customer() as session:
            session.execute(_unchanged(document).values(unfinished_readings=count))

    def _refuse(self, document: Document, cause: str) -> None:
        self.mark_failed(document.id, cause, digest=document.digest)
        with self._database.no_customer() as session:
            # A draft or an empty file withdraws the old text. A page that only a script would fill may still have it.
            if cause.startswith("Empty") and (cause != SHELL or document.status == "ready"):
                mark_knowledge_changed(session)
                _delete_reading(session, document.id)
            live = session.scalars(select(Chunk.id).where(Chunk.document_id == document.id)).all()
        self._index.live().knowledge.prune(document.id, keep=live)  # a version that this one overtook

    def _replace(self, document: Document, reading: _Reading, is_new: bool) -> None:
        generation = self._index.live()
        generation.knowledge.add(list(reading.chunks.values()))
        with self._database.no_customer() as session:
            if mark_knowledge_changed(session) != generation.name:
                raise IndexUnavailable("The index was rebuilt meanwhile.")
            ready = _unchanged(document).values(status="ready", error=None, **reading.facts, **_FINISHED)
            if not session.scalar(ready.returning(Document.id)):
                return  # replaced or deleted meanwhile, and that change has a job of its own
            current = session.get_one(Document, document.id)
            current.full_audience = full_audience(session, current)
            _delete_reading(session, document.id)
            session.add_all([*reading.sections, *reading.chunks.values(), *reading.links])
        if not is_new:  # it has no older points, and each later version has a job of its own
            generation.knowledge.prune(document.id, keep=list(reading.chunks))

    def reread_outdated(self) -> None:
        """Queue documents that older code read, or whose links or site name have changed. They serve meanwhile."""
        target = aliased(Document)
        moved = (
            select(DocumentLink.document_id)
            .outerjoin(target, target.name == DocumentLink.target)
            .where(DocumentLink.address.is_distinct_from(target.link))
        )
        has_changed = Document.id.in_(moved) | Document.id.in_(self._misnamed())
        outdated = select(Document.id).where(
            or_(Document.read_version < READ_VERSION, has_changed & (Document.status == "ready")),
            ~exists().where(Job.lane == Document.id, ~Job.failed),
        )
        with self._database.no_customer() as session:
            queued = session.scalars(select(func.count(Job.id)).where(Job.kind == PUBLISH, ~Job.failed)).one()
            if queued < REREAD_AT_ONCE:
                for document_id in session.scalars(outdated.limit(REREAD_AT_ONCE - queued)).all():
                    enqueue(session, PUBLISH, document_id, document_id=document_id)

    def _misnamed(self) -> list[str]:
        """Notes each source's site name, and returns some of the documents that were read with another."""
        if (version := self._index.state().knowledge_version) == self._named_at:
            return []
        titled = select(Document.id, Document.source_id, Document.title, Document.site_name).where(
            Document.title.is_not(None), Document.status == "ready"
        )
        with self._database.no_customer() as session:
            rows = session.execute(titled).all()
        titles = defaultdict(list)
        for row in rows:
            titles[row.source_id].append(row.title)
        self._site_names = names = {source_id: site_name(each) for source_id, each in titles.items()}
        misnamed = [row.id for row in rows if row.site_name != affix_of(row.title, names[row.source_id])]
        self._named_at = -1 if misnamed else version
        return misnamed[:REREAD_AT_ONCE]

    def mark_failed(self, document_id: str, cause: str, *, digest: str | None = None) -> None:
        """The chunks of the last good version stay live."""
        failed = update(Document).where(Document.id == document_id)
        failed = failed.values(status="failed", error=cause, **_FINISHED)
        with self._database.no_customer() as session:
            session.execute(failed.where(Document.digest == digest) if digest else failed)

    def _read(self, document: Document) -> _Reading:
        audience = own_audience(document.suffix, document.content)
        outline = self._sandbox.outline(document.suffix, document.content)
        title = outline.title and shorten(UNSTORABLE.sub("", outline.title), HEADING_CHARACTERS)
        name = affix_of(title, self._site_names.get(document.source_id, document.site_name))
        outline = without_site_name(outline, name)
        addresses = self._addresses(linked_names(document.name, outline.blocks))
        outline = replace(outline, blocks=resolve_links(document.name, outline.blocks, addresses))
        ours = {"document_id": document.id}
        links = [DocumentLink(target=name, address=address, **ours) for name, address in addresses.items()]
        reading = _Reading(
            {"warnings": outline.warnings, "title": title, "site_name": name, "own_audience": audience}, links
        )

        def id_of(*values: object) -> str:
            return str(uuid.uuid5(uuid.UUID(document.id), json.dumps(values)))

        found = sections(document.name, outline, self._index.embedder().count_tokens)
        for position, place in enumerate(places(found)):
            first, text = place.sections[0], place.text
            headings = shorten(" › ".join(place.path), HEADING_CHARACTERS)
            row = Section(position=position, headings=headings, page=first.page, text=text, **ours)
            row.id, row.is_signpost = id_of(position, headings, text), first.is_signpost
            reading.sections.append(row)
            for section, piece in ((each, piece) for each in place.sections for piece in each.chunks):
                where = {"title": section.title, "section": section.headings, "text": piece.text}
                # All that its vectors are made from, so that it is indexed again only if they would change.
                chunk_id = id_of(indexed := searchable(**where), terms(indexed))
                chunk = Chunk(id=chunk_id, section_id=row.id, page=piece.page, **where, **ours)
                reading.chunks.setdefault(chunk_id, chunk)
        if not reading.chunks:
            raise Unreadable(" ".join(["Empty: the document has no text.", *outline.warnings[:3]]))
        return reading

    def _addresses(self, names: set[str]) -> dict[str, str | None]:
        wanted = [name for name in names if len(name) <= MAX_NAME]
        addresses: dict[str, str | None] = dict.fromkeys(wanted)
        for start in range(0, len(wanted), 1000):  # SQL takes only so many values
            known = select(Document.name, Document.link).where(
                Document.name.in_(wanted[start : start + 1000])
            )
            with self._database.no_customer() as session:
                addresses |= {row.name: row.link for row in session.execute(known)}
        return addresses


def _unchanged(document: Document) -> Update:
    return update(Document).where(Document.id == document.id, Document.digest == document.digest)


def _delete_reading(session: Session, document_id: str) -> None:
    for table in (Chunk, Section, DocumentLink):
        session.execute(delete(table).where(table.document_id == document_id))
