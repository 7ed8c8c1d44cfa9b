"""Reading the mailbox: each new mail once, and none that was there when it was connected.

It is a job in a lane of its own, so one replica reads at a time. UIDs only say where to go on; a mail is known
by its digest, which a rebuilt mailbox does not change.
"""

import hashlib
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial

from pydantic import BaseModel
from sqlalchemy import select

from services.channels.mail.connection import Connection
from services.channels.mail.headers import Headers
from services.channels.mail.imap import Folder, Listed
from services.channels.mail.intake import take_in
from services.channels.mail.sign_in import SignIn
from services.channels.servers import mail_server
from services.wiring import Desk
from stores.errors import Unreadable
from stores.jobs import enqueue
from stores.tables import Job, SeenMail, SharedValue, now

READ_MAILBOX = "read_mailbox"
READING_SECONDS = 10  # the next job goes on from there, so that the worker can stop
# Between readings while the server announces new mail, since a firewall drops a silent connection.
IDLE_SECONDS = 120
CLOCK_SLACK = timedelta(days=1)


class Bookmark(BaseModel):
    connected_at: datetime
    validity: int
    last_uid: int = 0  # the mails up to here need no answer
    last_old_uid: int = 0  # those up to here were there when the mailbox was connected
    last_noted_uid: int = 0  # and the old ones up to here have their digests stored

    def is_old(self, mail: Listed) -> bool:
        """An old mail that is moved here from another folder gets a new UID, and keeps its date."""
        return mail.arrived is not None and mail.arrived < self.connected_at - CLOCK_SLACK


class Mailbox:
    def __init__(self, desk: Desk, sign_in: SignIn) -> None:
        self._desk = desk
        self._connection = Connection(sign_in)
        self._due_at = 0.0

    def schedule(self) -> None:
        settings = self._desk.settings
        if self._connection.take_news():
            self._due_at = 0
        if settings.imap_url and time.monotonic() >= self._due_at:
            with self._desk.database.no_customer() as session:
                # A reading that is under way may have missed the news, so this stays due until that has ended.
                if not session.scalar(select(Job.id).where(Job.lane == READ_MAILBOX, ~Job.failed).limit(1)):
                    enqueue(session, READ_MAILBOX, READ_MAILBOX)
                    self._due_at = time.monotonic() + self._period()

    def _period(self) -> float:
        period = self._desk.settings.imap_poll_seconds
        return max(period, IDLE_SECONDS) if self._connection.announces_mail else period

    def read(self) -> None:
        if not self._desk.settings.imap_url:  # it was disconnected while this job waited
            return
        deadline = time.monotonic() + READING_SECONDS
        with self._connection.folder() as folder:
            is_cut_short = any(time.monotonic() > deadline for _ in self._steps(folder))
        if is_cut_short:
            with self._desk.database.no_customer() as session:
                enqueue(session, READ_MAILBOX, READ_MAILBOX)

    def _steps(self, folder: Folder) -> Iterator[None]:
        """Yields wherever its progress has been recorded. New mail goes first, since the old can take hours."""
        bookmark = self._bookmark(folder)
        yield from self._take_new_mail(folder, bookmark)
        for batch in folder.between(bookmark.last_noted_uid, bookmark.last_old_uid):
            bookmark.last_noted_uid = batch[-1].uid
            self._record(bookmark, [_digest(folder, mail) for mail in batch])
            yield
        if bookmark.last_noted_uid < bookmark.last_old_uid:  # the last ones have been deleted
            bookmark.last_noted_uid = bookmark.last_old_uid
            self._record(bookmark, [])

    def _take_new_mail(self, folder: Folder, bookmark: Bookmark) -> Iterator[None]:
        for batch in folder.between(bookmark.last_uid, folder.last_uid):
            digests = [_digest(folder, mail) for mail in batch]
            seen = self._seen(digests)
            for mail, digest in zip(batch, digests, strict=True):
                if digest in seen or mail.is_answered or bookmark.is_old(mail):
                    continue
                if take_in(self._desk, digest, Headers(mail.header), partial(folder.whole, mail)):
                    folder.mark_as_answered(mail)
                seen.add(digest)
                self._record(bookmark, [digest])
                yield
            bookmark.last_uid = batch[-1].uid
            self._record(bookmark, digests)
            yield

    def _bookmark(self, folder: Folder) -> Bookmark:
        with self._desk.database.no_customer() as session:
            stored = session.get(SharedValue, self._name())
        if not stored:
            first = Bookmark(connected_at=now(), validity=folder.validity)
            first.last_uid = first.last_old_uid = folder.last_uid
            self._record(first, [])
            return first
        bookmark = Bookmark.model_validate_json(stored.value)
        if bookmark.validity != folder.validity:
            return Bookmark(connected_at=bookmark.connected_at, validity=folder.validity)
        return bookmark

    def _seen(self, digests: Collection[str]) -> set[str]:
        with self._desk.database.no_customer() as session:
            return set(session.scalars(select(SeenMail.digest).where(SeenMail.digest.in_(digests))))

    def _record(self, bookmark: Bookmark, digests: Collection[str]) -> None:
        database = self._desk.database
        with database.no_customer() as session:
            session.merge(SharedValue(name=self._name(), value=bookmark.model_dump_json()))
            if rows := [{"digest": digest} for digest in digests]:
                session.execute(database.insert(SeenMail).values(rows).on_conflict_do_nothing())

    def _name(self) -> str:
        server = mail_server(str(self._desk.settings.imap_url))
        return f"mailbox:{server.user}@{server.host}/{server.folder}"


def _digest(folder: Folder, mail: Listed) -> str:
    """The same for one mail that was delivered twice. Some programs reuse a Message-ID, or give none."""
    headers, known_by = Headers(mail.header), mail.header
    if headers.own_id:
        known_by = ascii([headers.raw(name) for name in ("message-id", "from", "date", "subject")]).encode()
    else:
        with suppress(Unreadable):
            known_by = folder.whole(mail)
    return hashlib.sha256(known_by).hexdigest()
