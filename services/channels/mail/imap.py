"""The mailbox's folder, over IMAP."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from imapclient import ANSWERED, SEEN, IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError

from services.channels.mail.sign_in import TIMEOUT_SECONDS, SignIn, failure, without_tls
from services.channels.servers import mail_server
from stores.errors import Unavailable, Unreadable

MAX_MAIL_MEGABYTES = 25
BATCH = 200
SEARCH_WIDTH = 50_000  # the answer to a search is one line, and imaplib refuses one over 1 MB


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


@contextmanager
def open_folder(sign_in: SignIn) -> Iterator[Folder]:
    server = mail_server(str(sign_in.settings.imap_url))
    try:
        with IMAPClient(
            server.host,
            server.port,
            ssl=server.starts_encrypted,
            ssl_context=sign_in.tls,
            timeout=TIMEOUT_SECONDS,
        ) as client:
            client.normalise_times = False
            if not server.starts_encrypted:
                if not client.has_capability("STARTTLS"):
                    raise without_tls("IMAP")
                client.starttls(sign_in.tls)
            if token := sign_in.token_for(server):
                client.oauth2_login(server.user, token)
            elif (server.user + server.password).isascii():
                client.login(server.user, server.password)
            else:  # LOGIN takes only ASCII
                client.plain_login(server.user, server.password)
            yield _select(client, server.folder)
    except LoginError as error:
        raise sign_in.refusal("IMAP") from error
    except (OSError, IMAPClientError) as error:
        raise failure("IMAP", error) from error


def _select(client: IMAPClient, name: str) -> Folder:
    try:
        selected = client.select_folder(name)
    except IMAPClientError as error:
        raise Unavailable(
            f"The mailbox has no folder {name} that this user may change. Check FRONTDESK_IMAP_URL."
        ) from error
    return Folder(client, selected[b"UIDVALIDITY"], selected[b"UIDNEXT"] - 1)
