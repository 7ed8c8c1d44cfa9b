"""The files of a folder, in the formats that we read. Hidden ones, and links that lead outside, are left out."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from kb_ingest.limits import MAX_DOCUMENT_BYTES, TOO_LARGE
from kb_ingest.links import published_address
from kb_ingest.parsers import FORMATS, UNSUPPORTED
from kb_ingest.parsers.bundle import is_document
from kb_ingest.parsers.front_matter import is_draft, split_front_matter
from kb_ingest.parsers.partials import MARKDOWN, Site
from kb_ingest.parsers.text import decode
from kb_ingest.sources.entry import Entry, Failure, Note, SourceError, Unpublished
from stores.errors import Unreadable

FRONT_MATTER_BYTES = 20_000
Found = Entry | Failure | Unpublished | Note


def refusal(location: Path, roots: Sequence[Path]) -> str | None:
    """Whatever a source holds is told to customers, so only the environment can open a folder to it."""
    if any(location.resolve().is_relative_to(root.resolve()) for root in roots):
        return None
    return f"{location} is not under a folder that FRONTDESK_SOURCE_ROOTS names. Add it there, or upload its files."


def entries(location: str, link_base: str | None) -> Iterator[Found]:
    """Named after the whole path, so that two folders can each have an index.md."""
    for entry in read_path(Path(location), link_base):
        yield entry if isinstance(entry, Note) else replace(entry, name=f"{location.strip('/')}/{entry.name}")


def read_path(path: Path, link_base: str | None) -> Iterator[Found]:
    """A folder, or one file."""
    files = {path.name: path} if path.is_file() else _files_in(path)

    def read(name: str) -> bytes:
        if files[name].stat().st_size > MAX_DOCUMENT_BYTES:
            raise Unreadable(TOO_LARGE)
        return files[name].read_bytes()

    site = Site(files, read)
    for name in files if path.is_file() else filter(is_document, files):
        try:
            if files[name].suffix.lower() not in FORMATS:
                raise Unreadable(UNSUPPORTED)
            content = site.page(name, read(name))
        except (Unreadable, OSError) as error:
            yield Failure(
                name, f"Cannot read it: {error.strerror}." if isinstance(error, OSError) else str(error)
            )
            continue
        settings = _front_matter(name, content)
        if is_draft(settings) or site.is_a_partial(name):
            yield Unpublished(name)
            continue
        try:
            link = link_base and published_address(link_base, name, settings)
        except KeyError as lacking:
            link = None
            yield Note(f"{name} gets no link, since its front matter has no {lacking}.")
        yield Entry(name, content, link)


def _files_in(folder: Path) -> dict[str, Path]:
    def refuse(error: OSError) -> None:
        raise SourceError(f"Cannot list {error.filename}: {error.strerror}.")

    found = {}
    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith(".") or name == ".gitbook")
        for path in (Path(parent, name) for name in sorted(files)):
            if path.is_file() and path.resolve().is_relative_to(folder.resolve()):
                found[os.fsencode(path.relative_to(folder).as_posix()).decode(errors="replace")] = path
    return found


def _front_matter(name: str, content: bytes) -> dict[str, str]:
    try:
        is_markdown = name.lower().endswith(MARKDOWN)
        return split_front_matter(decode(content[:FRONT_MATTER_BYTES]))[0] if is_markdown else {}
    except Unreadable:  # the parser will say so
        return {}
