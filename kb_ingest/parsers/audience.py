"""The audience that a page gives itself in its front matter. In doubt the page is closed, never open."""

import re
import tomllib
from collections.abc import Iterable
from typing import Any

import yaml

from kb_ingest.parsers.text import decode
from stores.audiences import STAFF, all_of, read_audience
from stores.errors import InvalidInput, Unreadable

PAGES, HTML = (".md", ".mdx", ".markdown", ".txt"), (".html", ".htm")
HEADER_BYTES = 200_000
NAMES = ("audience", "private", "internal", "visibility")
# Wider than what counts as front matter elsewhere, so that a slip in it opens nothing.
_HEADER = re.compile(
    r"""\A(?:[\s\ufeff]|<!--[\s\S]*?-->)*+(?:
        (?P<fence>--|\+\+\+).*\n(?P<fenced>(?:.*\n)*?)(?:(?P=fence)-*|\.\.\.)[ \t]*(?:\n|\Z)
        | (?:--|\+\+\+|\{\s*"|\w+:)(?:.|\n(?!\n))*+)""",
    re.VERBOSE,
)
_SETTING = re.compile(
    rf"""(?im)(?:^|[{{,])[ \t"']*+({"|".join(NAMES)})s?[ \t"']*+[:=](?=((?:\s*+-[ ])?.{{0,2000}}))"""
)


def own_audience(name: str, content: bytes) -> str:
    """Raises Unreadable if the front matter names one that is none."""
    head = content[:HEADER_BYTES]
    plain = head.replace(b"\0", b"").lower()
    is_a_page = name.lower().endswith(PAGES) or (
        name.lower().endswith(HTML) and b"---" in plain.partition(b"<")[0]
    )
    return audience_in(decode(head)) if is_a_page and any(each.encode() in plain for each in NAMES) else ""


def audience_in(text: str) -> str:
    if not (header := _HEADER.match(text)) or not (lines := _SETTING.findall(header[0])):
        return ""
    try:
        stated = (_audience(str(name).lower(), value) for name, value in _top_level(header, lines))
        return all_of(*stated) or all_of(*(_restriction(*line) for line in lines))
    except InvalidInput as error:
        raise Unreadable(
            f"Its front matter cannot be followed, so no customer is told of it. {error}"
        ) from error


def is_restricted(fields: Iterable[tuple[str, Any]]) -> bool:
    """Of one entry in a file of questions and answers."""
    try:
        return any(_restriction(name, _joined(value, ";")) for name, value in fields)
    except InvalidInput:
        return True


def _top_level(header: re.Match[str], lines: list[tuple[str, str]]) -> list[tuple[str, Any]]:
    if not (source := header["fenced"]):
        return []
    try:
        settings = tomllib.loads(source) if header["fence"] == "+++" else yaml.load(source, yaml.BaseLoader)
        of_hugo = settings.get("params")
        return [*settings.items(), *(of_hugo.items() if isinstance(of_hugo, dict) else ())]
    except (yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError, AttributeError):
        return [(name, _bare(value) or "…") for name, value in lines]  # its value may stand on the next lines


def _audience(name: str, value: Any) -> str:
    if name == "private":
        return "" if str(value).lower() in ("false", "no", "off", "0") else STAFF
    if name not in ("audience", "audiences"):
        return ""
    if isinstance(value, dict):
        value = [f"{key}={_joined(each, ',')}" for key, each in value.items()]
    return read_audience(_joined(value, ";"))


def _restriction(name: str, value: str) -> str:
    """Where such a setting may mean something else, it counts only if its value plainly restricts."""
    name, word = name.strip().lower().removesuffix("s"), next(iter(re.findall(r"\w+", value.lower())), "")
    if name in ("private", "internal"):
        return STAFF if word in ("true", "yes", "on", "1") else ""
    if name in NAMES and word in (STAFF, "private", "internal"):
        return STAFF
    return read_audience(_bare(value)) if name == "audience" and "=" in value else ""


def _bare(value: str) -> str:
    return value.partition(" #")[0].strip(" \t\"',}")


def _joined(value: Any, separator: str) -> str:
    """Nothing nested is written out, since YAML's aliases can make it endless."""
    return separator.join(
        "…" if isinstance(each, list | dict) else str(each)
        for each in (value if isinstance(value, list) else [value])
    )
