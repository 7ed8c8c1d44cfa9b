"""A mail's text and files, whatever its MIME structure."""

import mimetypes
import re
from collections.abc import Iterator
from dataclasses import dataclass
from email import message_from_bytes, policy
from email.message import EmailMessage
from functools import cache
from itertools import count
from typing import Any

from kb_ingest.parsers.text import decode, header_text
from kb_ingest.sandbox import Sandbox
from stores.errors import FrontdeskError, Unreadable
from stores.text import UNSTORABLE

MOST_CHARACTERS = 200_000
MOST_PARTS, LONGEST_HEADER = 100, 1500  # the standard library slows down on more
LOGO_BYTES = 20_000  # a smaller picture within the text is taken for part of a signature
SEALS = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")
_MARKUP = re.compile(r"\*\*|^\\", re.MULTILINE)  # it would hide where a history or a signature starts


@dataclass(frozen=True)
class Content:
    text: str
    enclosed: str  # the text of a mail that was forwarded as an attachment
    files: list[tuple[str, bytes]]


def read_content(raw: bytes, sandbox: Sandbox) -> Content:
    try:
        message = _parse(raw)
        parts = list(_parts(message))
        mails = [part.get_payload(0) for part in parts if part.get_content_type() == "message/rfc822"]
        parts += [part for mail in mails[:1] for part in _parts(mail)]
        files = [file for part in parts if (file := _file(part))]
        return Content(_text(message, sandbox), "".join(_text(mail, sandbox) for mail in mails[:1]), files)
    except FrontdeskError:
        raise
    except Exception as error:  # the standard library has no one error for a broken mail
        raise Unreadable("It is damaged.") from error


def _parse(raw: bytes) -> EmailMessage:
    made = count()

    def new_part(**given: Any) -> EmailMessage:
        if next(made) > MOST_PARTS:
            raise Unreadable(f"It has more than {MOST_PARTS} parts.")
        return EmailMessage(**given)

    @cache
    def header(name: str, value: str) -> Any:
        return policy.default.header_factory(name, header_text(value[:LONGEST_HEADER]))

    return message_from_bytes(raw, new_part, policy=policy.default.clone(header_factory=header))


def _parts(part: Any) -> Iterator[Any]:
    """Without those of an enclosed mail."""
    if part.get_content_maintype() != "multipart":
        yield part
    elif not part.is_multipart():
        raise Unreadable("It is damaged: its parts cannot be found.")
    else:
        for child in part.iter_parts():
            yield from _parts(child)


def _text(message: Any, sandbox: Sandbox) -> str:
    """Apple Mail cuts the text in two around a picture, and some programs send an empty plain part."""
    parts = [part for part in _parts(message) if not (part.is_attachment() or part.get_filename())]
    text = "\n".join(_decoded(part) for part in parts if part.get_content_type() == "text/plain")
    if not text.strip():
        html = "".join(_decoded(part) for part in parts if part.get_content_type() == "text/html")
        text = _from_html(html, sandbox) if html.strip() else ""
    return UNSTORABLE.sub("", text[:MOST_CHARACTERS]).lstrip("\ufeff").replace("\xa0", " ")


def _decoded(part: Any) -> str:
    content, charset = part.get_payload(decode=True), part.get_content_charset()
    if not content.strip():
        return ""
    try:
        return decode(content, charset)
    except Unreadable as error:
        raise Unreadable("Its text is in no known encoding.") from error


def _from_html(html: str, sandbox: Sandbox) -> str:
    mail = b"Content-Type: text/html; charset=utf-8\n\n" + html.encode(errors="ignore")
    try:
        return _MARKUP.sub("", "\n".join(part.markdown for part in sandbox.parse(".eml", mail).parts))
    except Unreadable as error:
        raise Unreadable("Its HTML is damaged or too large.") from error


def _file(part: Any) -> tuple[str, bytes] | None:
    kind, name = part.get_content_type(), part.get_filename()
    is_text = kind.startswith("text/") and not (name or part.is_attachment())
    if is_text or part.is_multipart() or kind in SEALS:
        return None
    content = part.get_payload(decode=True)
    if part["Content-ID"] and not part.is_attachment() and len(content) < LOGO_BYTES:
        return None
    name = name or f"attachment{mimetypes.guess_extension(kind) or ''}"
    words = re.split(r"[/\\]", name)[-1].split()
    return "".join(filter(str.isprintable, " ".join(words)))[-200:], content
