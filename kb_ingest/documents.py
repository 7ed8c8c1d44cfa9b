"""Storing and removing documents. The slow work is a job, committed with the upload."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

from sqlalchemy import delete, func, select, update

from kb_ingest.audiences import full_audience, own_audience_or_staff
from kb_ingest.limits import MAX_DOCUMENT_BYTES, TOO_LARGE
from stores.audiences import all_of, read_audience
from stores.errors import InvalidInput, NotFound, TooLarge
from stores.index import hold_knowledge, mark_knowledge_changed
from stores.jobs import enqueue
from stores.sql import Database
from stores.tables import Document, FormerAudience, Section, now
from stores.text import has_control_character

PUBLISH = "publish"
MAX_NAME = 500


@dataclass(frozen=True)
class Stored:
    change: Literal["added", "changed", "skipped"]
    job_id: int | None


class Documents:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(
        self,
        name: str,
        content: bytes,
        *,
        link: str | None = None,
        suffix: str | None = None,
        source_id: str | None = None,
        audience: str | None = None,
        correction: tuple[str, str, list[str]] | None = None,
    ) -> Stored:
        """`correction` is a question, its answer and other wordings. Other content makes it a plain document.

        Without an `audience`, it keeps the one that it has, or had when it was removed.
        """
        _check(name, content)
        self._database.check_room(len(content))
        audience = audience and read_audience(audience)
        digest, suffix = hashlib.sha256(content).hexdigest(), suffix or PurePosixPath(name).suffix.lower()
        own_audience = own_audience_or_staff(suffix, content)
        self._retire_old_link(name, link)
        blank = self._database.insert(Document).values(
            name=name, link=link, content=b"", digest="", status="pending"
        )
        with self._database.no_customer() as session:
            hold_knowledge(session)
            session.execute(blank.on_conflict_do_nothing())
            document = session.scalars(select(Document).where(Document.name == name).with_for_update()).one()
            # The old text serves until the new is read, so until then its audience can only narrow.
            document.source_id, document.own_audience = source_id, all_of(document.own_audience, own_audience)
            former = (
                delete(FormerAudience).where(FormerAudience.name == name).returning(FormerAudience.audience)
            )
            held = session.scalar(former) or document.audience
            document.audience = held if audience is None else audience
            readers = full_audience(session, document)
            if document.digest != digest or document.status != "ready":
                readers = all_of(document.full_audience, readers)
            if correction:
                readers = document.audience
            if correction or document.question or readers != document.full_audience:
                mark_knowledge_changed(session)  # it holds at once, and does not wait for its job
            document.full_audience = readers
            if correction:
                (document.question, document.answer, document.wordings), document.updated_at = (
                    correction,
                    now(),
                )
            elif document.digest != digest:
                document.question = document.answer = None
            document.suffix = suffix
            if document.digest == digest and document.status == "ready":
                return Stored("skipped" if document.audience == held else "changed", None)
            is_new = not document.digest
            if document.digest != digest:
                document.unfinished_readings = 0
            document.content, document.digest, document.updated_at = content, digest, now()
            document.status, document.error = "pending", None
            job_id = enqueue(session, PUBLISH, document.id, document_id=document.id, is_new=is_new)
        return Stored("added" if is_new else "changed", job_id)

    def upload(
        self, name: str, content: bytes, link: str | None = None, audience: str | None = None
    ) -> Stored:
        """A document of that name keeps its link and its audience, unless others are given. An empty link clears it."""
        if link is None:
            with self._database.no_customer() as session:
                link = session.scalar(select(Document.link).where(Document.name == name))
        return self.put(name, content, link=link or None, audience=audience)

    def set_audience(self, name: str, audience: str) -> None:
        audience = read_audience(audience)
        with self._database.no_customer() as session:
            mark_knowledge_changed(session)
            if not (document := session.scalar(select(Document).where(Document.name == name))):
                raise NotFound("No such document.")
            document.audience = audience
            document.full_audience = full_audience(session, document)

    def holds(self, name: str, content: bytes) -> bool:
        return self.get(name).digest == hashlib.sha256(content).hexdigest()

    def audiences(self, names: Collection[str]) -> dict[str, str]:
        named = select(Document.name, Document.full_audience).where(Document.name.in_(names))
        with self._database.no_customer() as session:
            return {row.name: row.full_audience for row in session.execute(named)}

    def _retire_old_link(self, name: str, link: str | None) -> None:
        """Drops cached answers when only the link changes, since unchanged content gets no job that would."""
        moved = (Document.name == name, Document.link.is_distinct_from(link))
        with self._database.no_customer() as session:
            if session.scalar(select(Document.id).where(*moved)):
                mark_knowledge_changed(session)
                session.execute(update(Document).where(*moved).values(link=link))

    def remove(self, name: str) -> int:
        """It is gone for searchers at once. Returns the job that clears its vectors."""
        with self._database.no_customer() as session:
            mark_knowledge_changed(session)
            removed = delete(Document).where(Document.name == name)
            gone = session.execute(
                removed.returning(Document.id, Document.audience, Document.question)
            ).first()
            if gone is None:
                raise NotFound("No such document.")
            if gone.audience and not gone.question:
                session.merge(FormerAudience(name=name, audience=gone.audience))
            return enqueue(session, PUBLISH, gone.id, document_id=gone.id)

    def get(self, name: str) -> Document:
        with self._database.no_customer() as session:
            if document := session.scalar(select(Document).where(Document.name == name)):
                return document
        raise NotFound("No such document.")

    def read_again(self, name: str) -> None:
        document = self.get(name)
        with self._database.no_customer() as session:
            session.execute(
                update(Document).where(Document.id == document.id).values(status="pending", error=None)
            )
            enqueue(session, PUBLISH, document.id, document_id=document.id)

    def find(self, words: str, start: int, limit: int) -> tuple[list[Document], int]:
        """Those with all the words in their name, the ones that need attention first, and how many there are."""
        matching = [Document.name.icontains(word, autoescape=True) for word in words.split()]
        has_warnings = func.json_array_length(Document.warnings) > 0
        order = Document.status != "failed", Document.status != "pending", ~has_warnings, Document.name
        with self._database.no_customer() as session:
            found = session.scalars(
                select(Document).where(*matching).order_by(*order).offset(start).limit(limit)
            )
            return list(found), session.scalars(select(func.count(Document.id)).where(*matching)).one()

    def sections(self, document_id: str, start: int, limit: int) -> tuple[list[Section], int]:
        """The live text as it was read, and how many sections it has."""
        ours = Section.document_id == document_id
        with self._database.no_customer() as session:
            found = session.scalars(
                select(Section).where(ours).order_by(Section.position).offset(start).limit(limit)
            )
            return list(found), session.scalars(select(func.count(Section.id)).where(ours)).one()

    def all(self, source_id: str | None = None) -> list[Document]:
        listed = select(Document).order_by(Document.name)
        with self._database.no_customer() as session:
            return list(
                session.scalars(listed.where(Document.source_id == source_id) if source_id else listed)
            )


def _check(name: str, content: bytes) -> None:
    if (
        not 0 < len(name.strip()) <= MAX_NAME
        or has_control_character(name)
        or {".", ".."} & set(name.split("/"))
    ):
        raise InvalidInput(
            f"A document's name is 1 to {MAX_NAME} printable characters, with no '.' or '..' part."
        )
    if len(content) > MAX_DOCUMENT_BYTES:
        raise TooLarge(TOO_LARGE)
