"""A parser is a module here with `parse(content: bytes) -> Parsed`, named in FORMATS."""

from importlib import import_module

from kb_ingest.parsers.parsed import MAX_CHARACTERS, TOO_MUCH_TEXT, Parsed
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
    ".xls": "xls",
    ".csv": "csv",
    ".tsv": "csv",
    ".json": "json",
    ".jsonl": "json",
    ".eml": "eml",
    ".msg": "msg",
    ".epub": "epub",
    ".zip": "archive",
}
UNSUPPORTED = f"Unsupported: save it as one of {', '.join(FORMATS)}."
# People expect these to be read, so they are reported. Pictures and the like are passed over.
OTHER_DOCUMENTS = (".doc", ".ppt", ".rtf", ".odt", ".ods", ".odp", ".pages", ".xlsm", ".rst", ".adoc")
# Office wraps an encrypted file in its old binary container.
OLD_OFFICE_CONTAINER = b"\xd0\xcf\x11\xe0"


def parse(suffix: str, content: bytes) -> Parsed:
    if suffix not in FORMATS:
        raise Unreadable(UNSUPPORTED)
    if not content.strip():
        raise Unreadable("Empty: the file has no content.")
    if content.startswith(OLD_OFFICE_CONTAINER) and suffix not in (".xls", ".msg"):
        raise Unreadable("Encrypted, or in an old Office format: save it anew, without a password.")
    try:
        parsed: Parsed = import_module(f"{__name__}.{FORMATS[suffix]}").parse(content)
    except (Unreadable, MemoryError):
        raise
    except Exception as error:  # each library has errors of its own for a broken file
        raise Unreadable(
            f"Damaged: this is not a valid {suffix} file ({type(error).__name__}). Save it anew."
        ) from error
    if sum(len(part.markdown) for part in parsed.parts) > MAX_CHARACTERS:
        raise Unreadable(TOO_MUCH_TEXT)
    return parsed
