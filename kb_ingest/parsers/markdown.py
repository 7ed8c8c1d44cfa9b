"""Markdown as its reader sees it: rendered, and then read like any other HTML."""

import re
from collections.abc import Sequence
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.html_blocks import block_names
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from kb_ingest.parsers.dialects import Dialects
from kb_ingest.parsers.front_matter import DRAFT, is_draft, split_front_matter
from kb_ingest.parsers.html_to_markdown import markdown_of
from kb_ingest.parsers.parsed import Parsed, Part, warning
from kb_ingest.parsers.tables import line_of, render_table, table_rule
from kb_ingest.parsers.templates import LEFT_OUT
from kb_ingest.parsers.text import decode
from stores.errors import Unreadable

_BLOCK_TAG = re.compile(rf"</?(?:{'|'.join(block_names)}|pre|video)[ >]", re.IGNORECASE)


def parse(content: bytes) -> Parsed:
    settings, page = split_front_matter(decode(content).replace("\0", ""))
    if is_draft(settings):
        raise Unreadable(DRAFT)
    dialects = Dialects(page, settings)
    markdown = markdown_of(f"<body>{_renderer.render(dialects.plain)}")
    warnings = warning(LEFT_OUT, sorted(dialects.left_out))
    warnings += warning(
        "Kept as written, since they may be placeholders that the page explains",
        sorted(dialects.placeholders),
    )
    return Parsed([Part(markdown)], settings.get("title"), warnings)


def _tags_rule(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Unlike in CommonMark, an HTML block ends with its line of tags, and Markdown may follow at once."""
    if not _BLOCK_TAG.match(line_of(state, start)):
        return False
    if not silent:
        last = start
        # A <p> holds its lines, since a paragraph of Markdown would close it, and show what it hides.
        closing = "</p>" if re.match("<p[ >]", line_of(state, start)) else ">"
        while last + 1 < end and not state.isEmpty(last + 1):
            if line_of(state, last).rstrip().endswith(closing):
                break
            last += 1
        token = state.push("inline", "", 0)
        token.content = " ".join(line_of(state, line) for line in range(start, last + 1)) + " "
        token.children, state.line = [], last + 1
    return True


def _render_fence(_: object, tokens: Sequence[Token], place: int, options: object, env: Any) -> str:
    return f'<pre data-info="{escape(tokens[place].info.strip())}">{escape(tokens[place].content)}</pre>'


_renderer = MarkdownIt("commonmark", {"breaks": True}).enable("strikethrough").disable(["code", "html_block"])
_renderer.block.ruler.at("table", table_rule, {"alt": ["paragraph", "reference"]})
_renderer.block.ruler.before("table", "tags", _tags_rule, {"alt": ["paragraph", "reference", "blockquote"]})
_renderer.enable("table")
_renderer.validateLink = lambda url: True  # type: ignore[method-assign]  # links.py decides
_renderer.add_render_rule("table", render_table(_renderer))
_renderer.add_render_rule("fence", _render_fence)
