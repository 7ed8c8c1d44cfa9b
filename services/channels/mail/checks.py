"""What `frontdesk doctor` checks of e-mail. It signs in, and neither reads nor sends a mail."""

from contextlib import AbstractContextManager, closing
from typing import Literal

from services.channels.mail.connection import Connection
from services.channels.mail.sign_in import SignIn
from services.channels.mail.smtp import connected
from services.settings import Settings
from stores.errors import FrontdeskError

Result = tuple[str, Literal["ok", "failed"], str]


def check_mail(settings: Settings) -> list[Result]:
    sign_in, results = SignIn(settings), []
    if settings.smtp_url:
        results.append(_try("smtp", connected(sign_in), "The server lets Frontdesk in."))
    if settings.imap_url:
        memories = (
            f"Senders whom {settings.imap_trusted_server} vouches for are remembered."
            if settings.imap_trusted_server
            else "No sender is remembered, since FRONTDESK_IMAP_TRUSTED_SERVER is unset."
        )
        with closing(Connection(sign_in)) as connection:
            results.append(_try("mailbox", connection.folder(), f"The folder opens. {memories}"))
    return results


def _try(check: str, connection: AbstractContextManager[object], success: str) -> Result:
    try:
        with connection:
            return check, "ok", success
    except FrontdeskError as error:
        return check, "failed", str(error)
