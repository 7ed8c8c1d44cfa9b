"""A site's name in every title, as in "Reset your PIN - Acme Help". What all pages share says nothing."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from kb_ingest.outline import Outline

FEWEST_PAGES = 3
_SEPARATOR = re.compile(r"( [-–—|·•»:]{1,2} |: )")


def site_name(titles: Sequence[str]) -> str | None:
    """The beginning or the end, with its separator, that most of these titles have."""
    shared = Counter(affix for title in titles for affix in _affixes(title))
    most = [affix for affix, count in shared.items() if count >= FEWEST_PAGES and 2 * count > len(titles)]
    return max(most, key=len, default=None)


def affix_of(title: str | None, name: str | None) -> str | None:
    return name if title and name in _affixes(title) else None


def without_site_name(outline: Outline, name: str | None) -> Outline:
    """A first heading that repeats a part of the title tells which part is the page's own."""
    title = outline.title or ""
    for first in [block.text for block in outline.blocks[:1] if block.kind == "heading" and block.text]:
        if title.replace(first, "", 1) in _affixes(title):
            return replace(outline, title=first)
    if not (name and affix_of(title, name)):
        return outline
    own = title.removesuffix(name) if title.endswith(name) else title.removeprefix(name)
    blocks = [replace(b, text=own) if b.kind == "heading" and b.text == title else b for b in outline.blocks]
    return replace(outline, title=own, blocks=blocks)


def _affixes(title: str) -> set[str]:
    separators = list(_SEPARATOR.finditer(title))
    return {*(title[each.start() :] for each in separators), *(title[: each.end()] for each in separators)}
