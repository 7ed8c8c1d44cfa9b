"""An e-mail's subject, text and attachments. Its senders and recipients are not for customers to see."""

from kb_ingest.parsers.bundle import is_document, read_files
from kb_ingest.parsers.html_to_markdown import as_text, markdown_of
from kb_ingest.parsers.parsed import Parsed, Part, warning


def read_mail(subject: str, body: str, attachments: list[tuple[str, bytes]], *, is_html: bool) -> Parsed:
    text = Part(markdown_of(body)) if is_html else Part(as_text("\n".join(body.splitlines())))
    attached = read_files((name, content) for name, content in attachments if is_document(name))
    others = warning(
        "Attachments that are not read", (name for name, _ in attachments if not is_document(name))
    )
    return Parsed([text, *attached.parts], " ".join(subject.split()) or None, attached.warnings + others)
