"""Markdown's tables and links, written and found."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

_BAR = re.compile(r"(?<!\\)\|")
_DASHES = re.compile(r":?-+:?")


def markdown_link(label: str, address: str) -> str:
    return label if label == address else f"[{label}]({quote(address, safe='%/:?#@!$&*+,;=')})"


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header."""

    def line(cells: Iterable[str]) -> str:
        return "| " + " | ".join(_BAR.sub(r"\\|", " ".join(cell.split())) for cell in cells) + " |"

    width = max(map(len, rows))
    header = [*rows[0], *[""] * (width - len(rows[0]))]
    return "\n".join([line(header), "|---" * width + "|", *map(line, rows[1:])])


def cells_of(row: str) -> list[str]:
    cells = [cell.strip() for cell in _BAR.split(row.strip().removeprefix("|"))]
    return cells if cells[-1] else cells[:-1]


def table_rule(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A table as one token. markdown-it's own rule pads short rows, so a small file can take gigabytes."""
    if start + 1 >= end or state.sCount[start + 1] < state.blkIndent or state.is_code_block(start):
        return False
    header, dashes = line_of(state, start), line_of(state, start + 1)
    if "|" not in header or "|" not in dashes or not all(map(_DASHES.fullmatch, cells_of(dashes) or [""])):
        return False
    if not silent:
        stop = start + 2
        while stop < end and state.sCount[stop] >= state.blkIndent and "|" in line_of(state, stop):
            stop += 1
        token = state.push("table", "table", 0)
        token.map, state.line = [start, stop], stop
        token.content = "\n".join(line_of(state, line) for line in range(start, stop))
    return True


def render_table(renderer: MarkdownIt) -> Callable[..., str]:
    """The rule that turns the token of `table_rule` into HTML."""

    def rule(_: object, tokens: Sequence[Token], place: int, options: object, env: Any) -> str:
        def row_html(row: str, tag: str) -> str:
            cells = (renderer.renderInline(cell.replace(r"\|", "|"), env) for cell in cells_of(row))
            return (
                "<tr>"
                + "".join(f"<{tag}>{cell}</{tag}>" if cell else "<td></td>" for cell in cells)
                + "</tr>"
            )

        header, _, *rows = tokens[place].content.split("\n")
        return "".join(
            ["<table>", row_html(header, "th"), *(row_html(row, "td") for row in rows), "</table>"]
        )

    return rule


def line_of(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]
