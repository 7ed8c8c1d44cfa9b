"""What every parser returns."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

MAX_CHARACTERS = 5_000_000
TOO_MUCH_TEXT = f"Too large: it has over {MAX_CHARACTERS:,} characters of text. Split the file."
MAX_NAMED = 30


@dataclass(frozen=True)
class Part:
    markdown: str
    page: int | None = None
    is_plain: bool = False  # typed text, which is cut wherever it fits
    title: str | None = None  # set where a document within a ZIP or a message begins


@dataclass(frozen=True)
class Parsed:
    parts: list[Part]
    title: str | None = None
    warnings: list[str] = field(default_factory=list)  # what a reader sees and we could not read


def warning(what: str, places: Iterable[object]) -> list[str]:
    """One warning that names the places, or none if there are none."""
    names = list(dict.fromkeys(map(str, places)))
    more = f" and {len(names) - MAX_NAMED} more" if len(names) > MAX_NAMED else ""
    return [f"{what}: {', '.join(names[:MAX_NAMED])}{more}."] if names else []


def title_from_name(name: str) -> str:
    stem = re.sub(r" [0-9a-f]{32}(?:_all)?$", "", PurePosixPath(name).stem)  # Notion adds the page's id
    return re.sub("[-_]", " ", stem)
