"""Several files as one document: those in a ZIP, or a message's attachments."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from dataclasses import replace
from pathlib import PurePosixPath

from kb_ingest.parsers import FORMATS, OTHER_DOCUMENTS, parse
from kb_ingest.parsers.audience import own_audience
from kb_ingest.parsers.parsed import MAX_CHARACTERS, TOO_MUCH_TEXT, Parsed, Part, title_from_name
from stores.errors import Unreadable

MAX_DEPTH = 2  # Notion puts a ZIP in a ZIP
MAX_WARNINGS = 200

_depth = ContextVar("depth", default=0)


def is_document(name: str) -> bool:
    path = PurePosixPath(name)
    is_hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)
    return not is_hidden and path.suffix.lower() in (*FORMATS, *OTHER_DOCUMENTS)


def read_files(
    files: Iterable[tuple[str, bytes]], prepare: Callable[[str, bytes], bytes] = lambda _, content: content
) -> Parsed:
    """Each keeps its own title. One that cannot be read is named, and costs only itself."""
    parts: list[Part] = []
    warnings, characters = [], 0
    for name, content in files:
        try:
            parsed = _parse_within(name, prepare(name, content))
        except Unreadable as error:
            warnings.append(f"{name}: {error}")
            continue
        if (characters := characters + sum(len(part.markdown) for part in parsed.parts)) > MAX_CHARACTERS:
            raise Unreadable(TOO_MUCH_TEXT)
        for first in parsed.parts[:1]:
            opening = first.markdown.lstrip().partition("\n")[0]
            heading = opening[2:].strip() if opening.startswith("# ") else ""
            parts.append(
                replace(first, title=first.title or parsed.title or heading or title_from_name(name))
            )
        parts += parsed.parts[1:]
        warnings += [f"{name}: {each}" for each in parsed.warnings]
    if len(warnings) > MAX_WARNINGS:
        warnings[MAX_WARNINGS:] = [f"And {len(warnings) - MAX_WARNINGS} more."]
    return Parsed(parts, warnings=warnings)


def _parse_within(name: str, content: bytes) -> Parsed:
    if _depth.get() >= MAX_DEPTH:
        raise Unreadable("Unsupported: it is packed too many levels deep.")
    if own_audience(name, content):
        raise Unreadable("Left out, since it has an audience of its own. Add it as a file by itself.")
    outer = _depth.set(_depth.get() + 1)
    try:
        return parse(PurePosixPath(name).suffix.lower(), content)
    finally:
        _depth.reset(outer)
