"""A parsed document as a title and a row of blocks. This is the last step inside the sandbox."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from markdown_it import MarkdownIt

from kb_ingest.blocks import Block
from kb_ingest.parsers.parsed import Parsed, Part
from kb_ingest.parsers.tables import table_rule
from kb_ingest.questions import with_questions_as_headings

_markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["inline", "reference"])
_markdown.block.ruler.at("table", table_rule, {"alt": ["paragraph"]})
_LINK = re.compile(r"\[([^\[\]\n]{1,500})\]\(([^()\s]{1,2000})\)")
_ADDRESS = re.compile(r"@|://|^www\.|^[\d +()-]+$")  # as a link's words, it is itself what is wanted


@dataclass(frozen=True)
class Outline:
    blocks: list[Block]
    title: str | None
    warnings: list[str]


def outline(parsed: Parsed) -> Outline:
    blocks = with_questions_as_headings([_sorted(block) for part in parsed.parts for block in _blocks(part)])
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


def _sorted(block: Block) -> Block:
    """Tells a list of links from prose, while its links are still as they were written."""
    links = [each for each in _LINK.findall(block.text) if not _ADDRESS.search(each[0])]
    if block.kind != "prose" or not links:
        return block
    linked, rest = (
        len(re.findall(r"[^\W\d]", text))
        for text in ("".join(words for words, _ in links), _LINK.sub("", block.text))
    )
    if rest > (linked / 4 if len(links) > 1 else 0):
        return block
    return replace(block, kind="contents" if all(to.startswith("#") for _, to in links) else "links")
