"""Where pages are published, and where their relative links lead."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import quote, unquote, urljoin, urlsplit

from kb_ingest.blocks import Block
from kb_ingest.parsers.parsed import MAX_CHARACTERS, TOO_MUCH_TEXT
from kb_ingest.parsers.partials import MARKDOWN
from stores.errors import InvalidInput, Unreadable

_FIELD = re.compile(r"\{([\w-]+)\}")
INDEX_PAGES = ("index", "_index", "readme")
_CODE_OR_LINK = re.compile(
    r"(`{3,}+)[\s\S]*?(?:\1|\Z)|`[^`\n]{1,2000}`"
    r"|\[(?P<label>(?:[^\[\]\n]|\[[^\[\]\n]{0,100}\]){1,500})\]\((?P<target>[^()\s]{1,2000})\)"
)
_ABSOLUTE = re.compile(r"https?://|mailto:", re.IGNORECASE)
_SCHEME = re.compile(r"[\w+.-]+:")


def published_address(base: str, name: str, settings: Mapping[str, str]) -> str:
    """Where a site generator puts the file `name`, with this front matter, of a folder published at `base`.

    A base with {fields} is a template. Raises KeyError for a field that the file lacks.
    """
    if _FIELD.search(base):
        own_fields = {"path": _page_path(name), "name": PurePosixPath(name).stem}
        fields = own_fields | {key: value for key, value in settings.items() if value}
        return _FIELD.sub(lambda field: quote(fields[field[1].lower()].strip("/"), safe="/%"), base)
    base, path = base.rstrip("/") + "/", PurePosixPath(name)
    if path.suffix.lower() in MARKDOWN:
        own = settings.get("permalink") or settings.get("url") or ""
        if _ABSOLUTE.match(own):
            return own
        slug = settings.get("slug") or (path.stem.lower() not in INDEX_PAGES and settings.get("id"))
        # A permalink may or may not repeat the folder that the base ends with.
        name = own.removeprefix(urlsplit(base).path) if own else _page_path(name)
        name = posixpath.join(path.parent, slug) if slug and not own else name
    return urljoin(base, "./" + quote(name.lstrip("/"), safe="/%"))


def check_link_base(base: str) -> None:
    rest = r"[/?#][^\s{}]*" if _FIELD.search(base) else r"/[^\s?#{}]*"
    if not re.fullmatch(rf"https?://[^\s/?#@\[\]{{}}]+(?:{rest})?", _FIELD.sub("/", base)):
        raise InvalidInput(
            "Give the address where the folder is published, such as https://example.com/docs or https://example.com/articles/{id}."
        )


def linked_names(name: str, blocks: list[Block]) -> set[str]:
    """Every name that a relative link may point to, and the document's own if it has such a link."""
    targets = {target for block in blocks for target in _relative_targets(block)}
    return {each for target in targets for each in (name, *_candidates(name, target))}


def resolve_links(name: str, blocks: list[Block], addresses: Mapping[str, str | None]) -> list[Block]:
    """`addresses` has those of `linked_names`. A link that leads nowhere from a chat is left as its text."""
    added = 0

    def resolve(found: re.Match[str]) -> str:
        nonlocal added
        if not found["target"] or _ABSOLUTE.match(found["target"]):
            return found[0]
        address = _address(name, found["target"], addresses).replace("(", "%28").replace(")", "%29")
        if (added := added + len(address)) > MAX_CHARACTERS:
            raise Unreadable(TOO_MUCH_TEXT)
        return f"[{found['label']}]({address})" if _ABSOLUTE.match(address) else found["label"]

    return [
        block if block.kind == "plain" else replace(block, text=_CODE_OR_LINK.sub(resolve, block.text))
        for block in blocks
    ]


def _relative_targets(block: Block) -> Iterator[str]:
    if block.kind != "plain":
        targets = (found["target"] for found in _CODE_OR_LINK.finditer(block.text))
        yield from (target for target in targets if target and not _SCHEME.match(target))


def _candidates(name: str, target: str) -> list[str]:
    """A file is named from the page's folder, or from the top one. Its suffix may be left off."""
    path = unquote(re.split("[#?]", target)[0]).replace("\0", "")
    if not path:
        return []
    places = [
        posixpath.normpath(posixpath.join(folder, path)).lstrip("/")
        for folder in (posixpath.dirname(name), "")
    ]
    endings = [""] if PurePosixPath(path).suffix else [".md", ".mdx", "/index.md"]
    return [place + ending for place in places for ending in endings]


def _address(name: str, target: str, addresses: Mapping[str, str | None]) -> str:
    path, mark, fragment = target.partition("#")
    if _SCHEME.match(target):
        return ""
    if known := next(filter(None, map(addresses.get, _candidates(name, target))), None):
        return known + mark + fragment
    if own := addresses.get(name):
        is_source = path.lower().endswith(MARKDOWN) and not own.lower().endswith(MARKDOWN)
        with suppress(ValueError):
            return urljoin(own, (_page_path(path) or "." if is_source else path) + mark + fragment)
    return ""


def _page_path(name: str) -> str:
    folder, slash, file = name.rpartition("/")
    stem = PurePosixPath(file).stem
    return folder + slash + ("" if stem.lower() in INDEX_PAGES else stem)
