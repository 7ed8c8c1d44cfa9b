"""Rows of cells, as people lay them out: with titles above the header, gaps, and empty columns."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import groupby, pairwise

from kb_ingest.parsers.audience import is_restricted
from kb_ingest.parsers.html_to_markdown import as_text
from kb_ingest.parsers.pairs import pair_columns, pair_to_markdown
from kb_ingest.parsers.parsed import MAX_CHARACTERS, TOO_MUCH_TEXT
from kb_ingest.parsers.tables import markdown_table
from stores.errors import Unreadable
from stores.text import terms

MAX_SIDE_BY_SIDE = 20
_FIGURE = re.compile(r"(?:[^\w]{0,3}|[A-Za-z]{1,3}[$. ] ?)\d")
_STEP = re.compile(r"20\d\d$|\d+ ?[-–] ?\d")
_COLUMN_NAMES = frozenset(
    terms("""plan tier product item model name type category feature service option method size colour color country region
    zone destination city location store carrier courier price cost fee rate amount charge discount currency day hour
    time date delivery shipping duration period weight quantity seat user limit storage code description note detail
    meaning status contact phone email department team support warranty version language question answer land preis
    produkt kosten tarif pays prix produit precio producto""")
)

Rows = list[list[str]]


def rows_to_markdown(rows: Iterable[Sequence[str]], bold_rows: Container[int] = ()) -> str:
    stripped = [[cell.strip() for cell in row] for row in rows]
    tables = (
        table for stacked in _one_above_another(stripped, bold_rows) for table in _side_by_side(stacked)
    )
    return "\n\n".join(map(_table_to_markdown, tables))


def _one_above_another(rows: Rows, bold_rows: Container[int]) -> Iterator[Rows]:
    """Two tables part only where a new header stands, since people also space out one table."""
    table: Rows = []
    used: set[int] = set()
    figures: set[int] = set()
    has_bold_header = False
    for run in _runs(rows, bold_rows):
        numbers, block = zip(*run, strict=True)
        start = next((place for place, row in enumerate(block[:-1]) if len(_filled(row)) > 1), None)
        if start is not None and len(used) > 1 and len(table) > 1:
            header, below = block[start], block[start + 1]
            is_bold = numbers[start] in bold_rows and numbers[start + 1] not in bold_rows
            names_figures = (figures | _figures(below)) & _filled(header)
            is_new = (
                _names_columns(header)
                or not _filled(header) <= used
                or (names_figures and _filled(below) <= _filled(header))
            )
            is_question = pair_columns(table[0]) and not pair_columns(header)
            # A header may have figures too: years, or ranges of weight.
            has_values = _figures(header) - (_steps(header) - _steps(table[-1]))
            may_be_plain = not (has_values or is_question or has_bold_header)
            if is_bold or (is_new and may_be_plain):
                yield table
                table, used, figures = [], set(), set()
        if start is not None and not used:
            has_bold_header = numbers[start] in bold_rows
        table += block
        used = used.union(*map(_filled, block))
        figures = _figures(block[-1])
    yield table


def _runs(rows: Rows, bold_rows: Container[int]) -> Iterator[list[tuple[int, list[str]]]]:
    """The filled rows with their numbers. They are cut at an empty row, and above what may be a header and its title."""
    for is_filled, group in groupby(enumerate(rows), lambda numbered: any(numbered[1])):
        run, start = list(group) if is_filled else [], 0
        for place, (number, row) in enumerate(run[:-1]):
            top = place - (len(_filled(run[place - 1][1])) == 1)
            if top > start + 1 and len(_filled(row)) > 1 and not _figures(row):
                stands_out = number in bold_rows and not (
                    run[top - 1][0] in bold_rows or number + 1 in bold_rows
                )
                # With no gap and no title, only the end of the figures tells a header from a row of words.
                if stands_out or (_names_columns(row) and (top < place or _figures(run[place - 1][1]))):
                    yield run[start:top]
                    start = top
        if run:
            yield run[start:]


def _names_columns(row: list[str]) -> bool:
    """With nothing else to go by. A row of other words may be values, as in "Enterprise, Negotiated"."""
    return (
        sum(not _COLUMN_NAMES.isdisjoint(terms(cell)) and len(cell.split()) <= 3 for cell in row)
        > len(_filled(row)) / 2
    )


def _side_by_side(rows: Rows) -> Iterator[Rows]:
    """An empty column parts two tables if each side has its own labels and figures, or its own rows."""
    used = sorted(set[int]().union(*map(_filled, rows)))
    runs = [
        [column for _, column in run] for _, run in groupby(enumerate(used), lambda each: each[1] - each[0])
    ]
    sides = [
        [cells for row in rows if any(cells := row[run[0] : run[-1] + 1])] for run in runs[:MAX_SIDE_BY_SIDE]
    ]

    def has_labels_and_figures(side: Rows) -> bool:
        return bool(_figures(side[-1])) and 0 not in _figures(side[-1])

    extents = {tuple(any(row[run[0] : run[-1] + 1]) for row in rows) for run in runs[:MAX_SIDE_BY_SIDE]}
    are_tables = len(runs) == len(sides) and all(len(side) > 1 and len(side[-1]) > 1 for side in sides)
    are_whole = are_tables and all(all(row[0] for row in side[2:]) for side in sides)
    if len(sides) > 1 and are_whole and (all(map(has_labels_and_figures, sides)) or len(extents) > 1):
        yield from sides
    else:
        yield rows


def _filled(row: list[str]) -> set[int]:
    return {column for column, cell in enumerate(row) if cell}


def _figures(row: list[str]) -> set[int]:
    return {column for column, cell in enumerate(row) if _FIGURE.match(cell)}


def _steps(row: list[str]) -> set[int]:
    steps = {column for column, cell in enumerate(row) if _STEP.match(cell)}
    return steps if len(steps) > 1 else set()


def _table_to_markdown(rows: Rows) -> str:
    columns = sorted(set[int]().union(*map(_filled, rows)))
    if len(rows) * len(columns) > MAX_CHARACTERS:
        raise Unreadable(TOO_MUCH_TEXT)
    table = [[row[column] if column < len(row) else "" for column in columns] for row in rows]
    start = _header_row(table)
    above = [as_text(" ".join(filter(None, row)).lstrip("# ")) for row in table[:start]]
    if start == len(table):
        return "\n\n".join(above)
    header, *body = table[start:]
    if pair := pair_columns(header):
        body = [row for row in body if not is_restricted(zip(header, row, strict=True))]
        pairs = [pair_to_markdown(row[pair[0]], row[pair[1]], _others(header, row, pair)) for row in body]
        return "\n\n".join([*above, *pairs])
    if len(body) > 1 and any(a == b != "" for a, b in pairwise(header)) and not _figures(body[0]):
        # A cell merged across columns names their group, and the next row names each.
        header = [" ".join(dict.fromkeys(names)) for names in zip(header, body.pop(0), strict=True)]
    return "\n\n".join([*above, markdown_table([header, *body])])


def _header_row(table: list[list[str]]) -> int:
    """The first row that is about as full as the table's rows are. What stands above it is a title."""
    widths = [sum(map(bool, row)) for row in table]
    named = [place for place, row in enumerate(table[:10]) if pair_columns(row)]
    enough = max(2, max(widths[:50], default=0) * 0.6)
    if named:
        return named[0]
    start = next((place for place, width in enumerate(widths) if width >= enough), len(table))
    return start + 1 if _groups_columns(table[start : start + 3]) else start


def _groups_columns(rows: list[list[str]]) -> bool:
    """Whether these are the names of column groups, the columns' own names, and then figures."""
    if len(rows) < 3:
        return False
    has_figures = [any(re.search(r"\d", cell) for cell in row) for row in rows[1:]]
    return not all(rows[0][1:]) and all(rows[1]) and has_figures == [False, True]


def _others(header: list[str], row: list[str], pair: tuple[int, int]) -> list[str]:
    """Further columns, such as the product, may be what tells two answers apart."""
    cells = enumerate(zip(header, row, strict=True))
    return [
        f"{name}: {cell}" if name else cell for column, (name, cell) in cells if cell and column not in pair
    ]
