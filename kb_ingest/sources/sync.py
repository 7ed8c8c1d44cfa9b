"""Keeping the documents in line with their sources, on a schedule."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any, Literal

import httpx
from sqlalchemy import delete, select, update

from kb_ingest.documents import Documents
from kb_ingest.sources import folder, website, zendesk
from kb_ingest.sources.entry import Entry, Failure, SourceError, new_report
from kb_ingest.sources.fetch import Fetcher
from stores.errors import InvalidInput, NotFound
from stores.jobs import enqueue
from stores.sql import Database
from stores.tables import Job, Source, now

SYNC = "sync"
DAILY = 24 * 60

SourceKind = Literal["folder", "website", "zendesk"]
READERS: dict[str, Callable[[str, Fetcher], Iterator[Entry | Failure]]] = {
    "folder": folder.entries,
    "website": website.entries,
    "zendesk": zendesk.entries,
}


class Sources:
    def __init__(self, database: Database, documents: Documents, fetcher: Fetcher) -> None:
        self._database = database
        self._documents = documents
        self._fetcher = fetcher

    def add(self, kind: SourceKind, location: str, every_minutes: int) -> tuple[str, int]:
        """Returns the ids of the source and of the job that syncs it."""
        _check(kind, location)
        values = {
            "kind": kind,
            "every_minutes": every_minutes,
            "sync_at": now() + timedelta(minutes=every_minutes),
        }
        row = self._database.insert(Source).values(location=location, **values)
        with self._database.no_customer() as session:
            source_id = session.scalars(
                row.on_conflict_do_update(index_elements=["location"], set_=values).returning(Source.id)
            ).one()
            return source_id, enqueue(session, SYNC, source_id, source_id=source_id)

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
        try:
            listed = self._store_entries(self.get(source_id), report)
        except NotFound:
            listed = set()
        except SourceError as failure:
            listed, error = None, f"{failure} Nothing was removed."
        for document in self._documents.all(source_id):
            if listed is not None and document.name not in listed:
                with suppress(NotFound):  # someone else was quicker
                    self._documents.remove(document.name)
                report["removed"].append(document.name)
        with self._database.no_customer() as session:
            session.execute(
                update(Source)
                .where(Source.id == source_id)
                .values(report=report, error=error, synced_at=now())
            )

    def _store_entries(self, source: Source, report: dict[str, Any]) -> set[str] | None:
        """The names that the source holds, or None if some could not be listed."""
        listed, whole = set(), True
        for entry in READERS[source.kind](source.location, self._fetcher):
            if entry.name in listed:
                continue
            listed.add(entry.name)
            if isinstance(entry, Failure):
                report["failed"][entry.name] = entry.cause
                whole = whole and not entry.hides_others
                continue
            try:
                stored = self._documents.put(
                    entry.name, entry.content, link=entry.link, suffix=entry.suffix, source_id=source.id
                )
                report[stored.change].append(entry.name)
            except InvalidInput as error:
                report["failed"][entry.name] = str(error)
        if not listed:  # far more often an unmounted volume than an emptied help centre
            raise SourceError("It holds no document that we can read.")
        return listed if whole else None


def _check(kind: SourceKind, location: str) -> None:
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
    if kind == "zendesk":
        zendesk.locale_of(url)
