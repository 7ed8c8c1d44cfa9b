"""The audience that a page gives itself in its front matter. In doubt the page is closed, never open."""

import re
import tomllib
from typing import Any

import yaml

from stores.audiences import STAFF, all_of, read_audience
from stores.errors import InvalidInput, Unreadable

PAGES = (".md", ".mdx", ".markdown", ".txt")
# Wider than what counts as front matter elsewhere, so that a slip in it opens nothing.
_HEADER = re.compile(r"\A[\s\ufeff]*(---|\+\+\+)[^\n]*\n((?:.*\n)*?)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)")
_SETTING = re.compile(r"""(?im)^[ \t"']*(audiences?|private)[ \t"']*[:=][ \t"']*(.*?)[ \t"']*$""")


def audience_in(text: str) -> str:
    if not (header := _HEADER.match(text)) or not (lines := _SETTING.findall(header[2])):
        return ""
    try:
        settings = tomllib.loads(header[2]) if header[1] == "+++" else yaml.load(header[2], yaml.BaseLoader)
        pairs = list(settings.items())
    except (yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError, AttributeError):
        pairs = [(name, value or "…") for name, value in lines]  # its value may stand on the next lines
    try:
        return all_of(*(_audience(str(name).lower(), value) for name, value in pairs))
    except InvalidInput as error:
        raise Unreadable(
            f"Its front matter cannot be followed, so no customer is told of it. {error}"
        ) from error


def _audience(name: str, value: Any) -> str:
    if name == "private":
        return "" if str(value).lower() in ("false", "no", "off", "0") else STAFF
    if name not in ("audience", "audiences"):
        return ""
    if isinstance(value, dict):
        value = [f"{key}={_joined(each, ',')}" for key, each in value.items()]
    return read_audience(_joined(value, ";"))


def _joined(value: Any, separator: str) -> str:
    """Nothing nested is written out, since YAML's aliases can make it endless."""
    return separator.join(
        "…" if isinstance(each, list | dict) else str(each)
        for each in (value if isinstance(value, list) else [value])
    )
