"""A parser is a module here with `parse(content: bytes) -> Parsed`, named in FORMATS."""

from importlib import import_module

from kb_ingest.parsers.parsed import Parsed
from stores.errors import Unreadable

FORMATS = {
    ".md": "markdown",
    ".mdx": "markdown",
    ".markdown": "markdown",
    ".txt": "text",
    ".html": "html",
    ".htm": "html",
    ".pdf": "pdf",
    ".docx": "docx",
    ".pptx": "pptx",
    ".xlsx": "xlsx",
    ".csv": "csv",
    ".tsv": "csv",
    ".json": "json",
    ".jsonl": "json",
}
UNSUPPORTED = f"Unsupported: save it as one of {', '.join(FORMATS)}."
# Office wraps an encrypted file in its old binary container.
OLD_OFFICE_CONTAINER = b"\xd0\xcf\x11\xe0"


def parse(suffix: str, content: bytes) -> Parsed:
    if suffix not in FORMATS:
        raise Unreadable(UNSUPPORTED)
    if not content.strip():
        raise Unreadable("Empty: the file has no content.")
    if content.startswith(OLD_OFFICE_CONTAINER):
        raise Unreadable("Encrypted, or in an old Office format: save it anew, without a password.")
    parsed: Parsed = import_module(f"{__name__}.{FORMATS[suffix]}").parse(content)
    return parsed
