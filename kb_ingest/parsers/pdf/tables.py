"""Tables: those drawn with lines round their cells, and those that only line up."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from kb_ingest.parsers.pdf.direction import is_right_to_left
from kb_ingest.parsers.pdf.phrases import LEADS, Phrase, lines_of, phrases_of
from kb_ingest.parsers.pdf.words import Word

Box = tuple[float, float, float, float]
Rows = list[list[str]]
Line = list[Phrase]
Span = tuple[float, float]

WIDEST_ROW_GAP = 2.5  # in heights of a line
PROSE_WORDS = 5


def cell_of(word: Word, cells: list[Box]) -> Box | None:
    x, y = (word.left + word.right) / 2, (word.top + word.bottom) / 2
    return next((box for box in cells if box[1] <= y <= box[3] and box[0] <= x <= box[2]), None)


def ruled_table(cells: list[Box], words: list[tuple[Word, Box]]) -> Rows:
    """A merged cell is repeated wherever it applies. Empty if the lines are only a frame around a table."""
    held = defaultdict(list)
    for word, box in words:
        held[box].append(word)
    lefts, tops = (sorted({box[side] for box in cells}) for side in (0, 1))
    rows = [[""] * len(lefts) for _ in tops]
    for box, inside in held.items():
        lines = lines_of(phrases_of(inside))
        if _holds_rows(lines):
            return []
        text = _text([phrase for line in lines for phrase in line])
        columns = [column for column, left in enumerate(lefts) if box[0] <= left < box[2] - 1]
        for row in (row for row, top in zip(rows, tops, strict=True) if box[1] <= top < box[3] - 1):
            for column in columns[: 1 if len(columns) == len(lefts) else None]:
                row[column] = text
    rows = _tidied(rows)
    return rows if len(rows) > 1 and len(rows[0]) > 1 else []


def _holds_rows(cell: list[Line]) -> bool:
    figures = sum(bool(re.fullmatch(r"\W?\d[\d.,]* ?\S{0,3}", line[0].text)) for line in cell)
    return (
        figures > 1
        or sum(len(line) > 2 or (len(line) > 1 and line[-1].text[-1].isdigit()) for line in cell) > 1
    )


def aligned_tables(lines: list[Line]) -> Iterator[tuple[list[Phrase], Rows]]:
    """Each run of lines with gaps that run down through all of them, and the phrases that it holds."""
    start = 0
    while start < len(lines):
        run, columns = _aligned_from(lines, start)
        rows = _tidied(_rows(run, columns))
        if len(rows) > 1 and len(rows[0]) > 1 and len(rows) + len(rows[0]) > 4 and not _is_prose(run):
            yield [phrase for line in run for phrase in line], rows
        start += max(len(run), 1)


def _aligned_from(lines: list[Line], start: int) -> tuple[list[Line], list[Span]]:
    run: list[Line] = []
    columns: list[Span] = []
    if len(lines[start]) < 2:
        return run, columns
    for line, below in pairwise([*lines[start:], []]):
        if run and not _may_follow(line, run[-1]):
            break
        line = [part for phrase in line for part in _parted(phrase, columns)]
        if not _fits(line, columns):
            # A note or a group's name may run across the columns, with more rows of figures under it.
            is_row = len(below) >= max(len(columns) - 1, 2) and any(
                re.search(r"\d", each.text) for each in below
            )
            if not (is_row and len(line) < len(below) and _may_follow(below, line) and _fits(below, columns)):
                break
            run.append(line)
            continue
        for phrase, spans in zip(line, _touched(line, columns), strict=True):
            left, right = spans[0] if spans else (phrase.left, phrase.right)
            columns = [span for span in columns if span not in spans]
            columns.append((min(left, phrase.left), max(right, phrase.right)))
        run.append(line)
    # A short line under the table's first column is most often a note.
    while (
        len(run) > 1
        and len(run[-1]) < 2
        and _overlaps(run[-1][0], min(columns))
        and not _interleaves(run[-1], run[-2])
    ):
        run.pop()
    return run, sorted(columns)


def _may_follow(line: Line, above: Line) -> bool:
    height = max(phrase.height for phrase in line)
    is_heading = len(line) == 1 and height > above[0].height * 1.15
    return not is_heading and line[0].top - above[0].bottom <= height * WIDEST_ROW_GAP


def _touched(line: Line, columns: list[Span]) -> list[list[Span]]:
    return [[span for span in columns if _overlaps(phrase, span)] for phrase in line]


def _fits(line: Line, columns: list[Span]) -> bool:
    touched = _touched(line, columns)
    return all(len(spans) < 2 for spans in touched) and not any(a and a == b for a, b in pairwise(touched))


def _parted(phrase: Phrase, columns: list[Span]) -> list[Phrase]:
    """Splits a phrase that spans columns at each gap wider than a space, since full cells nearly touch."""
    if sum(_overlaps(phrase, span) for span in columns) < 2:
        return [phrase]
    parts = [phrase.words[:1]]
    for last, word in pairwise(phrase.words):
        parts.append([word]) if word.left - last.right > phrase.height * 0.45 else parts[-1].append(word)
    return (
        [Phrase(part, phrase.order) for part in parts]
        if len(parts) < len(phrase.words) or len(parts) < 3
        else [phrase]
    )


def _overlaps(phrase: Phrase, span: Span) -> bool:
    return phrase.left < span[1] and span[0] < phrase.right


def _interleaves(line: Line, above: Line) -> bool:
    """Whether the line continues a cell above: a PDF writes all lines of a cell before the next cell."""
    return min(phrase.order for phrase in line) < max(phrase.order for phrase in above)


def _is_written_by_column(run: list[Line]) -> bool:
    return all(_interleaves(line, above) for above, line in pairwise(run) if len(above) > 1)


def _is_prose(run: list[Line]) -> bool:
    """Short columns of text stand side by side too, and so do a list's marks and its items."""
    if all(len(line) < 2 or (len(line) == 2 and LEADS.fullmatch(line[0].text)) for line in run):
        return True
    sides = ([line[side].length for line in run if len(line) > 1] for side in (0, -1))
    return _is_written_by_column(run) and any(median(lengths) >= PROSE_WORDS for lengths in sides)


def _rows(run: list[Line], columns: list[Span]) -> Rows:
    by_column = _is_written_by_column(run)
    rows: list[Line] = []
    for line in run:
        is_wrapped = bool(rows) and (
            (_interleaves(line, rows[-1]) and not by_column)
            or (len(line) == 1 and not _overlaps(line[0], columns[0]) and _continues(line[0], rows[-1]))
        )
        rows[-1].extend(line) if is_wrapped else rows.append(list(line))
    for place in reversed(range(len(rows) - 1)):
        if _starts_above_its_row(rows[place], rows[place + 1]):
            rows[place] += rows.pop(place + 1)
    table = [_cells(row, columns) for row in rows]
    # A left-aligned name above right-aligned figures looks like two columns, so such pairs are joined.
    for column in reversed(range(len(columns) - 1)):
        pair = [row[column : column + 2] for row in table]
        is_name_alone = any(not any(cells[side] for cells in pair[1:]) for side in (0, 1))
        if is_name_alone and not any(map(all, pair)):
            for row in table:
                row[column : column + 2] = [row[column] or row[column + 1]]
    return table


def _starts_above_its_row(line: Line, row: Line) -> bool:
    """True for the first line of a tall first cell, when the cells beside it are centred vertically."""
    span = line[0].left, line[0].right
    under, beside = ([each.bottom for each in row if _overlaps(each, span) == side] for side in (True, False))
    is_long = len(line) == 1 and line[0].length > 2
    return is_long and bool(under and beside) and max(under) > max(beside) + line[0].height / 2


def _cells(row: Line, columns: list[Span]) -> list[str]:
    cells: list[Line] = [[] for _ in columns]
    for phrase in row:
        cells[next((n for n, span in enumerate(columns) if phrase.left < span[1]), -1)].append(phrase)
    return list(map(_text, cells))


def _continues(phrase: Phrase, row: Line) -> bool:
    above = [each for each in row if _overlaps(phrase, (each.left, each.right))]
    return bool(above) and phrase.top - above[-1].bottom < phrase.height * 1.1 and above[-1].length > 1


def _text(phrases: list[Phrase]) -> str:
    if is_right_to_left("".join(phrase.words[0].text for phrase in phrases)):
        phrases = [phrase for line in lines_of(phrases) for phrase in reversed(line)]
    return " ".join(phrase.text for phrase in phrases)


def _tidied(rows: Rows) -> Rows:
    rows = [row for row in rows if any(row)]
    # Shading and uneven lines make columns that are empty, or the same as their neighbour.
    columns = list(zip(*rows, strict=True))
    kept = [each for last, each in pairwise([(), *columns]) if any(each) and each != last]
    step = -1 if rows and sum(map(is_right_to_left, rows[0])) * 2 >= len(rows[0]) else 1
    return [list(row[::step]) for row in zip(*kept, strict=True)]
