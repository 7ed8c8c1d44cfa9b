"""E-mail, as most programs save it."""

from email import message_from_bytes, policy
from typing import Any

from kb_ingest.parsers.mail import read_mail
from kb_ingest.parsers.parsed import Parsed
from kb_ingest.parsers.text import decode, header_text

_POLICY = policy.default.clone(
    header_factory=lambda name, value: policy.default.header_factory(name, header_text(value))
)


def parse(content: bytes) -> Parsed:
    message: Any = message_from_bytes(content.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=_POLICY)
    body = message.get_body(("html", "plain"))
    raw = body.get_payload(decode=True) if body is not None else b""
    return read_mail(
        message["subject"] or "",
        decode(raw, body.get_content_charset()) if raw else "",
        [_file(part) for part in message.iter_attachments()],
        is_html=body is not None and body.get_content_subtype() == "html",
    )


def _file(part: Any) -> tuple[str, bytes]:
    if part.get_content_type() == "message/rfc822":
        return "attached message.eml", part.get_content().as_bytes()
    unnamed = "attached text.txt" if part.get_content_type() == "text/plain" else part.get_content_type()
    return part.get_filename(unnamed), part.get_payload(decode=True) or b""
