"""The connection to the IMAP server."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Lock

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError

from services.channels.mail.imap import THROTTLED, Folder
from services.channels.mail.sign_in import TIMEOUT_SECONDS, SignIn, failure, without_tls
from services.channels.servers import mail_server
from stores.errors import Unavailable

FIRST_PAUSE, LONGEST_PAUSE = 30, 900  # seconds


class Connection:
    """One that is kept, since Microsoft 365 throttles a client that signs in often. It idles where it can."""

    def __init__(self, sign_in: SignIn) -> None:
        self._sign_in = sign_in
        self._client: IMAPClient | None = None
        self._in_use = Lock()
        self._is_idling, self._has_news = False, False
        self._refusal, self._pause, self._not_before = Unavailable(), 0.0, 0.0

    @property
    def announces_mail(self) -> bool:
        return self._is_idling

    @contextmanager
    def folder(self) -> Iterator[Folder]:
        with self._in_use:
            if time.monotonic() < self._not_before:
                raise self._refusal
            try:
                folder = self._resumed() or self._select(self._connect())
                yield folder
                self._has_news = self._select(folder.client).last_uid > folder.last_uid
                if folder.client.has_capability("IDLE"):
                    folder.client.idle()
                    self._is_idling = True
                self._pause = 0
            except (OSError, IMAPClientError) as error:
                self.close()
                raise self._explained(error) from error

    def take_news(self) -> bool:
        """Whether the server has announced anything, or hung up, since this was last asked. It does not wait."""
        if not self._in_use.acquire(blocking=False):
            return False
        try:
            if self._client and self._is_idling and not self._has_news:
                self._has_news = any(each[0] != b"OK" for each in self._client.idle_check(0))
        except (OSError, IMAPClientError):
            self.close()
            self._has_news = True
        finally:
            has_news, self._has_news = self._has_news, False
            self._in_use.release()
        return has_news

    def close(self) -> None:
        if self._client:
            with suppress(OSError, IMAPClientError):
                self._client.shutdown()
        self._client, self._is_idling = None, False

    def _resumed(self) -> Folder | None:
        """None if there is no connection, or the server has ended it, as it does when a token runs out."""
        self._has_news = False
        try:
            if self._client and self._is_idling:
                self._is_idling = False
                self._client.idle_done()
            return self._select(self._client) if self._client else None
        except (OSError, IMAPClientAbortError):
            self.close()
            return None

    def _connect(self) -> IMAPClient:
        sign_in, server = self._sign_in, mail_server(str(self._sign_in.settings.imap_url))
        token = sign_in.token_for(server)
        client = IMAPClient(
            server.host,
            server.port,
            ssl=server.starts_encrypted,
            ssl_context=sign_in.tls,
            timeout=TIMEOUT_SECONDS,
        )
        if not server.starts_encrypted and not client.has_capability("STARTTLS"):
            client.shutdown()
            raise without_tls("IMAP")
        self._client, client.normalise_times = client, False
        if not server.starts_encrypted:
            client.starttls(sign_in.tls)
        if token:
            client.oauth2_login(server.user, token)
        elif (server.user + server.password).isascii():
            client.login(server.user, server.password)
        else:  # LOGIN takes only ASCII
            client.plain_login(server.user, server.password)
        return client

    def _select(self, client: IMAPClient) -> Folder:
        name = mail_server(str(self._sign_in.settings.imap_url)).folder
        try:
            selected = client.select_folder(name)
        except IMAPClientError as error:
            if isinstance(error, IMAPClientAbortError) or THROTTLED.search(str(error)):
                raise
            raise Unavailable(
                f"The mailbox has no folder {name} that this user may change. Check FRONTDESK_IMAP_URL."
            ) from error
        return Folder(client, selected[b"UIDVALIDITY"], selected[b"UIDNEXT"] - 1)

    def _explained(self, error: Exception) -> Unavailable:
        """Signing in again at once would prolong a throttle, or lock the account."""
        if THROTTLED.search(str(error)):
            asked = re.search(r"(\d{1,9}) milliseconds", str(error))
            self._pause = min(
                max(2 * self._pause, FIRST_PAUSE, int(asked[1]) / 1000 if asked else 0), LONGEST_PAUSE
            )
            self._refusal = Unavailable(
                f"The IMAP server is throttling Frontdesk, which waits {self._pause:.0f} seconds. "
                "If this lasts, check that the user may use IMAP on this mailbox."
            )
        elif isinstance(error, LoginError):
            self._pause, self._refusal = (
                min(2 * self._pause or 1, LONGEST_PAUSE),
                self._sign_in.refusal("IMAP"),
            )
        else:
            return failure("IMAP", error)
        self._not_before = time.monotonic() + self._pause
        return self._refusal
