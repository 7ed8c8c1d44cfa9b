"""The mailbox's folder, over IMAP."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from imapclient import ANSWERED, SEEN, IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from stores.errors import Unreadable

MAX_MAIL_MEGABYTES = 25
BATCH = 200
SEARCH_WIDTH = 50_000  # the answer to a search is one line, and imaplib refuses one over 1 MB
THROTTLED = re.compile(
    r"(?i)throttl|authenticated but not connected|too many|\[(?:limit|unavailable|overquota)\]|exceeded"
)


@dataclass(frozen=True)
class Listed:
    uid: int
    header: bytes
    size: int
    arrived: datetime | None  # None if the server's date is garbled
    is_answered: bool


@dataclass(frozen=True)
class Folder:
    client: IMAPClient
    validity: int  # when it changes, every mail has a new UID
    last_uid: int

    def between(self, after: int, last: int) -> Iterator[list[Listed]]:
        """By UID, in batches, oldest first."""
        for low in range(after + 1, last + 1, SEARCH_WIDTH):
            uids = sorted(self.client.search(["UID", f"{low}:{min(low + SEARCH_WIDTH - 1, last)}"]))
            for start in range(0, len(uids), BATCH):
                if batch := self._list(uids[start : start + BATCH]):
                    yield batch

    def whole(self, mail: Listed) -> bytes:
        if mail.size > MAX_MAIL_MEGABYTES << 20:
            raise Unreadable(f"It is larger than {MAX_MAIL_MEGABYTES} MB.")
        try:
            return bytes(self.client.fetch([mail.uid], ["BODY.PEEK[]"])[mail.uid][b"BODY[]"])
        except IMAPClientAbortError:
            raise
        except (IMAPClientError, KeyError, TypeError) as error:  # one damaged mail must not hold up the rest
            if THROTTLED.search(str(error)):
                raise
            raise Unreadable("The server would not hand it over.") from error

    def mark_as_answered(self, mail: Listed) -> None:
        self.client.add_flags([mail.uid], [SEEN, ANSWERED], silent=True)

    def _list(self, uids: Sequence[int]) -> list[Listed]:
        fetched = self.client.fetch(uids, ["BODY.PEEK[HEADER]", "RFC822.SIZE", "INTERNALDATE", "FLAGS"])
        return [
            Listed(uid, header, each[b"RFC822.SIZE"], each[b"INTERNALDATE"], ANSWERED in each[b"FLAGS"])
            for uid, each in sorted(fetched.items())
            if (header := each.get(b"BODY[HEADER]")) is not None  # or it was deleted just now
        ]
