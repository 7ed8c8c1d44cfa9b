"""Keeping the documents in line with their sources."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from sqlalchemy import exists, select, update

from kb_ingest.documents import Documents
from kb_ingest.sources import folder, website, zendesk
from kb_ingest.sources.entry import Failure, Note, SourceError, Unpublished, new_report
from kb_ingest.sources.fetch import Fetcher
from kb_ingest.sources.registry import Sources, has_failed
from stores.errors import InvalidInput, NotFound
from stores.sql import Database
from stores.tables import Document, Source, now


class Sync:
    def __init__(
        self,
        database: Database,
        documents: Documents,
        sources: Sources,
        fetcher: Fetcher,
        roots: Sequence[Path],
    ) -> None:
        self._database = database
        self._documents = documents
        self._sources = sources
        self._fetcher = fetcher
        self._roots = roots

    def run(self, source_id: str) -> None:
        report, error = new_report(), None
        listed: set[str] = set()
        try:
            self._store_entries(self._sources.get(source_id), report, listed)
        except NotFound:  # the source has been removed, and so are its documents
            listed.clear()
        except SourceError as failure:
            error = f"{failure} Nothing was removed."
        with self._database.no_customer() as session:
            names = {row.id: set(row.names or ()) for row in session.execute(select(Source.id, Source.names))}
        earlier = names.pop(source_id, set())
        for document in self._documents.all(source_id):
            if not error and document.name not in listed:
                self._let_go(document, names)
                report["removed"].append(document.name)
        is_a_failure = has_failed(Source(error=error, report=report))
        held = sorted(listed | earlier if error else listed)
        with self._database.no_customer() as session:
            session.execute(
                update(Source)
                .where(Source.id == source_id)
                .values(
                    report=report,
                    error=error,
                    synced_at=Source.synced_at if is_a_failure else now(),
                    names=held,
                )
            )

    def _let_go(self, document: Document, names_of_others: dict[str, set[str]]) -> None:
        """A document that another source lists too becomes that one's."""
        for other, names in names_of_others.items():
            passed = update(Document).where(Document.id == document.id, exists().where(Source.id == other))
            if document.name in names:
                with self._database.no_customer() as session:
                    if session.scalar(passed.values(source_id=other).returning(Document.id)):
                        return
        with suppress(NotFound):  # someone else was quicker
            self._documents.remove(document.name)

    def _entries(self, source: Source) -> Iterator[folder.Found]:
        if source.kind == "folder":
            if source.needs_a_root and (refusal := folder.refusal(Path(source.location), self._roots)):
                raise SourceError(refusal)
            return folder.entries(source.location, source.link_base)
        if source.kind == "zendesk":
            return zendesk.entries(source.location, self._fetcher)
        held = [each.link for each in self._documents.all(source.id) if each.link]
        return website.entries(source.location, self._fetcher, held)

    def _store_entries(self, source: Source, report: dict[str, Any], listed: set[str]) -> None:
        """Adds the names that the source holds to `listed`."""
        has_drafts = False
        for entry in self._entries(source):
            if isinstance(entry, Note):
                report.setdefault("notes", []).append(entry.text)
                continue
            if isinstance(entry, Unpublished):
                has_drafts = True
                continue
            if entry.name in listed:
                continue
            listed.add(entry.name)
            if entry.name in self._sources.get(source.id).left_out:  # an admin may remove one while this runs
                continue
            if isinstance(entry, Failure):
                report["failed"][entry.name] = entry.cause
                continue
            try:
                stored = self._documents.put(
                    entry.name, entry.content, link=entry.link, suffix=entry.suffix, source_id=source.id
                )
                report[stored.change].append(entry.name)
            except InvalidInput as error:
                report["failed"][entry.name] = str(error)
        if not (listed or has_drafts):  # far more often an unmounted volume than an emptied help centre
            raise SourceError("It holds no document that we can read.")
