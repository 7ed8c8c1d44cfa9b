"""Keeping the documents in line with their sources, on a schedule."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any, Literal

import httpx
from sqlalchemy import delete, exists, select, update
from sqlalchemy.orm import Session, undefer

from kb_ingest.audiences import full_audience, restrictions
from kb_ingest.documents import Documents
from kb_ingest.links import check_link_base
from kb_ingest.sources import folder, website, zendesk
from kb_ingest.sources.entry import Failure, Note, SourceError, Unpublished, new_report
from kb_ingest.sources.fetch import Fetcher
from stores.audiences import read_audience
from stores.errors import InvalidInput, NotFound
from stores.index import mark_knowledge_changed
from stores.jobs import enqueue
from stores.sql import Database
from stores.tables import Document, Job, Source, now

SYNC = "sync"
DAILY = 24 * 60

SourceKind = Literal["folder", "website", "zendesk"]


class Sources:
    def __init__(
        self, database: Database, documents: Documents, fetcher: Fetcher, roots: Sequence[Path]
    ) -> None:
        self._roots = roots
        self._database = database
        self._documents = documents
        self._fetcher = fetcher

    def add(
        self,
        kind: SourceKind,
        location: str,
        every_minutes: int,
        link_base: str | None = None,
        audience: str | None = None,
    ) -> tuple[str, int]:
        """Returns the ids of the source and of the job that syncs it. Adding one again only changes it."""
        _check(kind, location, link_base)
        audience = audience and read_audience(audience)
        known = {_plain(source.location): source.location for source in self.all()}
        if (
            kind == "folder"
            and _plain(location) not in known
            and (refusal := folder.refusal(Path(location), self._roots))
        ):
            raise InvalidInput(refusal)
        values = {
            "kind": kind,
            "every_minutes": every_minutes,
            **({"link_base": link_base} if link_base else {}),
            "sync_at": now() + timedelta(minutes=every_minutes),
        }
        row = self._database.insert(Source).values(location=known.get(_plain(location), location), **values)
        with self._database.no_customer() as session:
            source_id = session.scalars(
                row.on_conflict_do_update(index_elements=["location"], set_=values).returning(Source.id)
            ).one()
            if audience is not None:
                _set_audience(session, source_id, audience)
            return source_id, enqueue(session, SYNC, source_id, source_id=source_id)

    def set_audience(self, source_id: str, audience: str) -> None:
        with self._database.no_customer() as session:
            _set_audience(session, source_id, read_audience(audience))

    def remove_document(self, name: str) -> int:
        """As an admin does. The sources that list it leave it out from now on."""
        source_id = self._documents.get(name).source_id
        with self._database.no_customer() as session:
            for source in session.scalars(select(Source).options(undefer(Source.names)).with_for_update()):
                if source.id == source_id or name in (source.names or ()):
                    source.left_out = sorted({*source.left_out, name})
        return self._documents.remove(name)

    def bring_back(self, source_id: str, name: str) -> int:
        with self._database.no_customer() as session:
            for source in session.scalars(select(Source).where(Source.id == source_id).with_for_update()):
                source.left_out = [each for each in source.left_out if each != name]
        return self.sync_now(source_id)

    def mark_failed(self, source_id: str, cause: str) -> None:
        with self._database.no_customer() as session:
            session.execute(update(Source).where(Source.id == source_id).values(error=cause))

    def sync_now(self, source_id: str) -> int:
        """Returns the job, which is the one already waiting if there is one."""
        self.get(source_id)
        waiting = select(Job.id).where(Job.lane == source_id, Job.attempts == 0).limit(1)
        with self._database.no_customer() as session:
            return session.scalar(waiting) or enqueue(session, SYNC, source_id, source_id=source_id)

    def syncing(self) -> set[str]:
        with self._database.no_customer() as session:
            return set(session.scalars(select(Job.lane).where(Job.kind == SYNC, ~Job.failed)))

    def failures(self, source: Source) -> dict[str, str]:
        """By name, the pages that its last sync could not fetch, and those that could not be read."""
        unread = select(Document.name, Document.error).where(
            Document.source_id == source.id, Document.status == "failed"
        )
        with self._database.no_customer() as session:
            return {
                **{row.name: row.error for row in session.execute(unread)},
                **source.report.get("failed", {}),
            }

    def get(self, source_id: str) -> Source:
        with self._database.no_customer() as session:
            if source := session.get(Source, source_id):
                return source
        raise NotFound("No such source.")

    def all(self) -> list[Source]:
        with self._database.no_customer() as session:
            return list(session.scalars(select(Source).order_by(Source.location)))

    def remove(self, source_id: str) -> None:
        """Its documents go in a job, behind any sync that is still adding them."""
        self.get(source_id)
        with self._database.no_customer() as session:
            session.execute(delete(Source).where(Source.id == source_id))
            enqueue(session, SYNC, source_id, source_id=source_id)

    def schedule(self) -> None:
        with self._database.no_customer() as session:
            for source in session.scalars(
                select(Source).where(Source.sync_at <= now()).with_for_update(skip_locked=True)
            ):
                source.sync_at = now() + timedelta(minutes=source.every_minutes)
                # A sync that outlasts its period must not pile up more behind it.
                if not session.scalar(select(Job.id).where(Job.lane == source.id, ~Job.failed).limit(1)):
                    enqueue(session, SYNC, source.id, source_id=source.id)

    def sync(self, source_id: str) -> None:
        report, error = new_report(), None
        listed: set[str] = set()
        try:
            self._store_entries(self.get(source_id), report, listed)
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
            if entry.name in self.get(source.id).left_out:  # an admin may remove one while this runs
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


def has_failed(source: Source) -> bool:
    """Its last sync, as a whole or on every page."""
    any_was_read = any(source.report.get(change) for change in ("added", "changed", "skipped"))
    return bool(source.error or (source.report.get("failed") and not any_was_read))


def _set_audience(session: Session, source_id: str, audience: str) -> None:
    mark_knowledge_changed(session)
    if not (source := session.get(Source, source_id)):
        raise NotFound("No such source.")
    source.audience, listed = audience, set(source.names or ())
    of_sources = restrictions(session)
    for document in session.scalars(select(Document)).all():
        if document.source_id == source_id or document.name in listed:
            document.full_audience = full_audience(session, document, of_sources)


def _plain(location: str) -> str:
    return location.partition("#")[0].rstrip("/") if "://" in location else os.path.normpath(location)


def _check(kind: SourceKind, location: str, link_base: str | None) -> None:
    if link_base:
        check_link_base(link_base)
        if kind != "folder":
            raise InvalidInput("A link base is for a folder. A site's pages have their own addresses.")
    if kind == "folder":
        if not Path(location).is_absolute():
            raise InvalidInput("Give the folder's absolute path, as the ingest service sees it.")
        return
    try:
        url = httpx.URL(location)
        valid = url.scheme in ("http", "https") and url.host and not url.userinfo
    except (httpx.InvalidURL, ValueError):
        valid = False
    if not valid:
        raise InvalidInput("Give an address that starts with http:// or https:// and holds no password.")
