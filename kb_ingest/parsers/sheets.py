"""A sheet of a workbook as its reader sees it, whichever kind of file it came from."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from kb_ingest.parsers.grids import rows_to_markdown
from kb_ingest.parsers.parsed import MAX_CHARACTERS, TOO_MUCH_TEXT
from kb_ingest.parsers.tables import markdown_link
from stores.errors import Unreadable

_UNNAMED = re.compile(r"(?:sheet|tabelle|feuil|hoja|foglio|blad|planilha|工作表|シート) ?\d*", re.IGNORECASE)

Place = tuple[int, int]  # a row and a column


@dataclass
class Sheet:
    name: str
    cells: dict[Place, str] = field(default_factory=dict)
    plain_rows: set[int] = field(default_factory=set)  # those with a cell that is not bold
    links: dict[Place, str] = field(default_factory=dict)
    merged: list[tuple[range, range]] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    _characters: int = 0

    def put(self, place: Place, text: str, *, is_bold: bool, is_struck: bool) -> None:
        if text := text.strip():
            self._characters += len(text)
            if self._characters > MAX_CHARACTERS:
                raise Unreadable(TOO_MUCH_TEXT)
            self.cells[place] = f"~~{text}~~" if is_struck else text
            if not is_bold:
                self.plain_rows.add(place[0])

    def markdown(self) -> str:
        rows = self._visible_rows()
        filled = {column for row in rows.values() for column in row}
        columns = [each for each in range(max(filled, default=0) + 1) if each not in self.hidden_columns]
        columns = [each for each in columns if each in filled or each - 1 in filled]  # one of each gap
        if len(rows) * len(columns) > MAX_CHARACTERS:
            raise Unreadable(TOO_MUCH_TEXT)
        grid: list[list[str]] = []
        bold, last = set(), -1
        for number in sorted(rows):
            if any(skipped not in self.hidden_rows for skipped in range(last + 1, number)):
                grid.append([])
            if number not in self.plain_rows:
                bold.add(len(grid))
            grid.append([rows[number].get(column, "") for column in columns])
            last = number
        text = rows_to_markdown(grid, bold)
        return f"## {'' if _UNNAMED.fullmatch(self.name) else self.name}\n\n{text}"

    def _visible_rows(self) -> dict[int, dict[int, str]]:
        for place in self.links.keys() & self.cells.keys():
            self.cells[place] = markdown_link(self.cells[place], self.links[place])
        for place, text in list(self._merged_cells()):
            self.cells[place] = text
        rows: dict[int, dict[int, str]] = defaultdict(dict)
        for (row, column), text in self.cells.items():
            if text and row not in self.hidden_rows and column not in self.hidden_columns:
                rows[row][column] = text
        return rows

    def _merged_cells(self) -> Iterator[tuple[Place, str]]:
        """A merged value applies to each row and column that it spans. A title across them is said once."""
        filled: dict[int, set[int]] = defaultdict(set)
        for row, column in self.cells:
            filled[row].add(column)
        all_columns = set().union(*filled.values())
        for rows, columns in self.merged:
            text = self.cells.get((rows[0], columns[0]), "")
            rows = range(rows.start, min(rows.stop, max(filled, default=0) + 1)) if len(rows) > 99 else rows
            used = [column for column in columns if column in all_columns]
            spanned = [(row, column) for row in rows for column in used]
            seen = [(r, c) for r, c in spanned if r not in self.hidden_rows and c not in self.hidden_columns]
            shared = {row for row in rows if any(column not in columns for column in filled.get(row, ()))}
            yield from ((place, "") for place in spanned)  # a file may keep old values under the merged one
            yield from ((place, text) for place in seen if place == seen[0] or place[0] in shared)
