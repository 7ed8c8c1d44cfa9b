"""The shape of an HTML table: its rows, its merged cells, and whether it only lays out a page."""

from collections.abc import Iterator
from typing import Any

from bs4 import Tag

from kb_ingest.parsers.html_folds import HEADINGS
from kb_ingest.parsers.parsed import MAX_CHARACTERS, TOO_MUCH_TEXT
from stores.errors import Unreadable

MAX_COLUMN_SPAN = 100
MAX_CELLS = MAX_CHARACTERS // len("| a ")


def own_rows(table: Tag) -> Iterator[list[Tag]]:
    for row in table.find_all("tr"):
        if row.find_parent("table") is table:
            yield [cell for cell in row.find_all(["td", "th"]) if cell.find_parent("tr") is row]


def is_layout(table: Tag, rows: list[list[Tag]]) -> bool:
    """E-mails and old pages use tables to place their text."""
    is_narrow = max(map(len, rows), default=0) < 2
    holds_a_page = len(rows) < 2 and table.find([*HEADINGS, "table"]) is not None
    return is_narrow or holds_a_page or table.get("role") == "presentation"


def is_head(cell: Tag) -> bool:
    return cell.name == "th"


def grid_of(rows: list[list[Tag]]) -> Iterator[list[Tag | None]]:
    """Markdown has no merged cells, so one is repeated wherever it applies."""
    merged: dict[int, tuple[Tag, int]] = {}  # by column: the cell, and the first row that is free of it
    size = 0
    for number, cells in enumerate(rows):
        if (size := size + len(merged)) > MAX_CELLS:
            raise Unreadable(TOO_MUCH_TEXT)
        merged = {column: held for column, held in merged.items() if number < held[1]}
        is_band = len(cells) == 1 and not merged  # a title across the table is said once
        column = 0
        for cell in cells:
            while column in merged:
                column += 1
            for _ in range(1 if is_band else min(span_of(cell, "colspan"), MAX_COLUMN_SPAN)):
                merged[column] = cell, number + span_of(cell, "rowspan")
                column += 1
        yield [merged[place][0] if place in merged else None for place in range(max(merged, default=-1) + 1)]


def span_of(cell: Tag, name: str) -> int:
    value: Any = cell.get(name, "")
    return max(int(value[:6]), 1) if value.isdecimal() else 1
