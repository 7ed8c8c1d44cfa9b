"""A parsed document as a title and a row of blocks. This is the last step inside the sandbox."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from markdown_it import MarkdownIt

from kb_ingest.parsers.parsed import Parsed, Part
from kb_ingest.parsers.tables import table_rule

_markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["inline", "reference"])
_markdown.block.ruler.at("table", table_rule, {"alt": ["paragraph"]})


@dataclass(frozen=True)
class Block:
    """A title begins a document within this one. Plain is all the text between the others, as typed."""

    kind: Literal["title", "heading", "table", "prose", "plain"]
    text: str
    page: int | None = None
    level: int = 0  # of a heading


@dataclass(frozen=True)
class Outline:
    blocks: list[Block]
    title: str | None
    warnings: list[str]


def outline(parsed: Parsed) -> Outline:
    blocks = [block for part in parsed.parts for block in _blocks(part)]
    opening = blocks[0].text if blocks and blocks[0].level == 1 else None
    return Outline(blocks, parsed.title or opening, parsed.warnings)


def _blocks(part: Part) -> Iterator[Block]:
    if part.title:
        yield Block("title", part.title)
    lines = part.markdown.replace("\0", "").splitlines()
    tokens = _markdown.parse("\n".join(lines))
    done = 0
    for place, token in enumerate(tokens):
        if token.level or not token.map:
            continue
        start, end = token.map
        if token.type in ("heading_open", "table"):
            yield from _plain(lines[done:start], part.page)
            if token.type == "table":
                yield Block("table", re.sub(" {2,}", " ", token.content), part.page)
            else:
                yield Block("heading", tokens[place + 1].content.strip("* "), part.page, int(token.tag[1]))
            done = end
        elif not part.is_plain:
            yield Block("prose", "\n".join(lines[start:end]).rstrip(), part.page)
            done = end
    yield from _plain(lines[done:], part.page)


def _plain(lines: list[str], page: int | None) -> Iterator[Block]:
    if text := "\n".join(lines).strip():
        yield Block("plain", text, page)
