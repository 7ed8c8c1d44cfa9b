"""Text with separators, as rows of cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator


def read_csv(text: str) -> list[list[str]]:
    """The separator is the one under which the most rows have the same number of cells."""
    csv.field_size_limit(2**30)
    text = re.sub(r'(?i)\A"?sep=.?"?\n', "", text)
    sample = _lines(text[:100_000])

    def agreement(separator: str) -> int:
        widths = Counter(len(row) for row in _rows(sample, separator) if len(row) > 1)
        return max(widths.values(), default=0)

    return list(_rows(_lines(text), max("\t;,|", key=agreement)))


def _lines(text: str) -> list[str]:
    return [f"{line}\n" for line in re.split(r"\r\n?|\n", text.removesuffix("\n"))] if text else []


def _rows(lines: list[str], separator: str) -> Iterator[list[str]]:
    start, width = 0, 0
    while start < len(lines):
        following = (lines[place] if place < len(lines) else "" for place in range(start, len(lines) + 1))
        reader = csv.reader(following, delimiter=separator, skipinitialspace=True)
        row = next(reader)
        taken = lines[start : start + reader.line_num]
        is_unclosed = reader.line_num > len(taken)
        if is_unclosed or (len(taken) > 1 and _are_rows(taken, separator, width)):
            row, taken = _with_a_stray_quote(lines[start], separator), taken[:1]
        start, width = start + len(taken), max(width, len(row))
        yield row


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether a quotation mark swallowed rows, and did not just open a cell of several lines."""
    if width < 2:
        return False
    # In prose a comma or a semicolon comes before a space, or within a number.
    between_cells = re.compile(re.escape(separator) + (r"(?![ \n]|\d{3}\b)" if separator in ",;" else ""))
    later = [line for line in lines[1:] if line.strip()]
    like_rows = sum(len(between_cells.findall(line)) >= max(width - 2, 1) for line in later)
    if lines[0].count(separator) < width - 1:
        return False
    try:
        next(csv.reader((line.strip(" \n") + "\n" for line in lines), delimiter=separator, strict=True))
    except csv.Error:
        return like_rows * 2 >= len(later)
    whole = all(line.count(separator) == width - 1 for line in later)
    return whole and like_rows == len(later) and (separator == "\t" or width > 2 or len(later) > 1)


def _with_a_stray_quote(line: str, separator: str) -> list[str]:
    *closed, rest = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [*closed, *f'"{rest}'.rstrip("\n").split(separator)]


def column_key(name: str) -> str:
    """The same for "Gold docs" as for "gold_doc"."""
    return re.sub(r"[\W_]", "", name.casefold()).removesuffix("s")
