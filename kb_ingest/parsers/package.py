"""The ZIP files of XML that Office documents and e-books are."""

import posixpath
from io import BytesIO
from typing import Any
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree


def read_xml(content: bytes) -> Any:
    return etree.fromstring(content, etree.XMLParser(resolve_entities=False, remove_comments=True))


def name_of(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Any, name: str) -> str | None:
    """In whichever namespace, since strict Office files use others."""
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if key.rpartition("}")[2] == name), None)


def is_on(value: str | None) -> bool:
    return value in ("1", "true", "on")


def path_from(part: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(part), unquote(target))).lstrip("/")


class Package(ZipFile):
    def __init__(self, content: bytes) -> None:
        super().__init__(BytesIO(content))

    def xml(self, part: str) -> Any:
        return read_xml(self.read(part))

    def targets(self, part: str, kind: str = "") -> dict[str, str]:
        """The parts and the addresses that a part refers to, by id."""
        folder, file = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        return {
            each.get("Id"): each.get("Target")
            if each.get("TargetMode") == "External"
            else path_from(part, each.get("Target"))
            for each in (self.xml(listing) if listing in self.NameToInfo else ())
            if not kind or each.get("Type").endswith(f"/{kind}")
        }
