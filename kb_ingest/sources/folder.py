"""The files of a folder, in the formats that we read. Hidden ones, and links that lead outside, are left out."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from kb_ingest.limits import MAX_DOCUMENT_BYTES, TOO_LARGE
from kb_ingest.links import MARKDOWN, published_address
from kb_ingest.parsers import FORMATS, OTHER_DOCUMENTS, UNSUPPORTED
from kb_ingest.parsers.front_matter import is_draft, split_front_matter
from kb_ingest.parsers.text import decode
from kb_ingest.sources.entry import Draft, Entry, Failure, SourceError
from stores.errors import Unreadable

FRONT_MATTER_BYTES = 20_000


def refusal(location: Path, roots: Sequence[Path]) -> str | None:
    """Whatever a source holds is told to customers, so only the environment can open a folder to it."""
    if any(location.resolve().is_relative_to(root.resolve()) for root in roots):
        return None
    return f"{location} is not under a folder that FRONTDESK_SOURCE_ROOTS names. Add it there, or upload its files."


def entries(location: str, link_base: str | None) -> Iterator[Entry | Failure | Draft]:
    """Named after the whole path, so that two folders can each have an index.md."""
    for entry in read_folder(Path(location), link_base):
        yield replace(entry, name=f"{location.strip('/')}/{entry.name}")


def read_folder(folder: Path, link_base: str | None) -> Iterator[Entry | Failure | Draft]:
    def refuse(error: OSError) -> None:
        raise SourceError(f"Cannot list {error.filename}: {error.strerror}.")

    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in sorted(files) if not name.startswith((".", "~$"))):
            if (
                path.suffix.lower() in (*FORMATS, *OTHER_DOCUMENTS)
                and path.is_file()
                and path.resolve().is_relative_to(folder.resolve())
            ):
                entry = read_file(path, path.relative_to(folder).as_posix(), link_base)
                is_hidden = isinstance(entry, Entry) and is_draft(_front_matter(entry.name, entry.content))
                yield Draft(entry.name) if is_hidden else entry


def read_file(path: Path, name: str, link_base: str | None) -> Entry | Failure:
    name = os.fsencode(name).decode(errors="replace")
    if path.suffix.lower() not in FORMATS:
        return Failure(name, UNSUPPORTED)
    try:
        if path.stat().st_size > MAX_DOCUMENT_BYTES:
            return Failure(name, TOO_LARGE)
        content = path.read_bytes()
    except OSError as error:
        return Failure(name, f"Cannot read it: {error.strerror}.")
    return Entry(
        name, content, published_address(link_base, name, _front_matter(name, content)) if link_base else None
    )


def _front_matter(name: str, content: bytes) -> dict[str, str]:
    try:
        is_markdown = name.lower().endswith(MARKDOWN)
        return split_front_matter(decode(content[:FRONT_MATTER_BYTES], "utf-8"))[0] if is_markdown else {}
    except Unreadable:  # the parser will say so
        return {}
