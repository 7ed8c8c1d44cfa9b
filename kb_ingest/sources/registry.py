"""The sources that an admin has added, and when each is synced."""

import os
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Literal

import httpx
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session, undefer

from kb_ingest.audiences import full_audience, restrictions
from kb_ingest.documents import Documents
from kb_ingest.links import check_link_base
from kb_ingest.sources import folder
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
    def __init__(self, database: Database, documents: Documents, roots: Sequence[Path]) -> None:
        self._roots = roots
        self._database = database
        self._documents = documents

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
