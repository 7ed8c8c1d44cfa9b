"""What a source yields. If it cannot list its documents, it raises SourceError."""

from dataclasses import dataclass
from typing import Any

from stores.errors import FrontdeskError


class SourceError(FrontdeskError):
    """A source, or a part of it, could not be read."""


@dataclass(frozen=True)
class Entry:
    name: str
    content: bytes
    link: str | None = None
    suffix: str | None = None


@dataclass(frozen=True)
class Failure:
    """A document that may well exist, so its last version is kept."""

    name: str
    cause: str


@dataclass(frozen=True)
class Unpublished:
    """A draft or a partial. Any document that it once was goes."""

    name: str


@dataclass(frozen=True)
class Note:
    """Why a source may hold fewer documents than its owner expects."""

    text: str


def new_report() -> dict[str, Any]:
    return {"added": [], "changed": [], "skipped": [], "removed": [], "failed": {}}
