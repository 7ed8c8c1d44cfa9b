"""A mail server's address, as FRONTDESK_SMTP_URL and FRONTDESK_IMAP_URL give it."""

from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

PORTS = {"smtp": 25, "smtps": 465, "imap": 143, "imaps": 993}
ESCAPES = "in a name or password, write / as %2F, ? as %3F, # as %23, [ as %5B, ] as %5D and % as %25"


@dataclass(frozen=True)
class MailServer:
    host: str
    port: int
    starts_encrypted: bool  # if not, STARTTLS follows
    user: str
    password: str = field(repr=False)
    folder: str


def mail_server(url: str) -> MailServer:
    """No error repeats the address, which holds a password."""
    try:
        parts = urlsplit(url)
        port = parts.port or PORTS[parts.scheme]
    except ValueError:
        raise ValueError(f"the port must be a number; {ESCAPES}") from None
    if not parts.hostname or "@" in parts.path + parts.query + parts.fragment:
        raise ValueError(f"give user:password@host; {ESCAPES}")
    return MailServer(
        host=parts.hostname,
        port=port,
        starts_encrypted=parts.scheme.endswith("s"),
        user=unquote(parts.username or ""),
        password=unquote(parts.password or ""),
        folder=unquote(parts.path.strip("/")) or "INBOX",
    )


def checked_url(url: str) -> str:
    server = mail_server(url)
    if url.startswith("imap") and not server.user:
        raise ValueError("name the mailbox's user, as in imaps://user:password@host")
    return url
