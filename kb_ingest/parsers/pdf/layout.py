"""A page's words as headings, paragraphs and tables."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from statistics import median

from kb_ingest.parsers.html_to_markdown import as_text
from kb_ingest.parsers.pdf.phrases import Phrase, lines_of, phrases_of
from kb_ingest.parsers.pdf.tables import Box, Rows, aligned_tables, cell_of, ruled_table
from kb_ingest.parsers.pdf.words import Word, line_text

HEADING_RATIO = 1.2
NEW_COLUMN_LINES = 6  # a jump up the page by more lines than a table's cell would have

Block = str | Rows


def blocks_of(words: list[Word], ruled: list[list[Box]]) -> list[Block]:
    """`ruled` has the cells of each table that is drawn with lines."""
    sizes = Counter(round(word.size) for word in words for _ in word.text)
    usual_size = max(sizes, key=sizes.__getitem__, default=0)

    table_of: dict[int, int] = {}  # by the place of a word
    tables: list[Rows] = []
    for table in ruled:
        inside = {
            place: box
            for place, word in enumerate(words)
            if place not in table_of and (box := cell_of(word, table))
        }
        # With only some lines drawn, each row's words are written partly inside them and partly outside.
        is_whole = sum(place + 1 not in inside for place in inside) <= 2
        if is_whole and (rows := ruled_table(table, [(words[place], box) for place, box in inside.items()])):
            table_of |= dict.fromkeys(inside, len(tables))
            tables.append(rows)
    blocks: list[Block] = []
    for number, run in groupby(range(len(words)), table_of.get):
        if number is None:
            for column in _columns(phrases_of([words[place] for place in run])):
                blocks += _prose_and_tables(column, usual_size)
        else:
            blocks.append(tables[number])
            tables[number] = []
    return [block for block in blocks if block]


def _columns(phrases: list[Phrase]) -> Iterator[list[Phrase]]:
    """The page's columns of text. Those of a table that was written column by column stay together."""
    runs: list[list[Phrase]] = []
    for phrase in phrases:
        if not runs or runs[-1][-1].top - phrase.top > NEW_COLUMN_LINES * phrase.height * 1.3:
            runs.append([])
        runs[-1].append(phrase)
    column: list[Phrase] = []
    for run in runs:
        levels = {round(phrase.bottom) for phrase in column}
        is_level = sum(round(phrase.bottom) in levels for phrase in run) > len(run) * 0.8
        if column and not (is_level and median(phrase.length for phrase in run) < 4):
            yield column
            column = []
        column += run
    yield column


def _prose_and_tables(phrases: list[Phrase], usual_size: float) -> Iterator[Block]:
    tables = list(aligned_tables(lines_of(phrases)))
    table_of = {phrase.order: number for number, (held, _) in enumerate(tables) for phrase in held}
    done = set()
    for number, run in groupby(phrases, lambda phrase: table_of.get(phrase.order)):
        if number is None:
            yield from _prose([word for phrase in run for word in phrase.words], usual_size)
        elif number not in done:
            done.add(number)
            yield tables[number][1]


def _prose(words: list[Word], usual_size: float) -> list[str]:
    lines: list[list[Word]] = []
    for word in words:
        if lines and abs(word.bottom - lines[-1][-1].bottom) < (word.bottom - word.top) / 2:
            lines[-1].append(word)
        else:
            lines.append([word])
    blocks: list[str] = []
    bottom, last_size = 0.0, 0.0
    for line in lines:
        text, size = line_text(line), min(word.size for word in line)
        if re.fullmatch(r"[-=_*—– ]{3,}", text):  # a typed rule
            bottom = 0
            continue
        is_heading = size >= usual_size * HEADING_RATIO
        is_close = bool(blocks) and line[0].top - bottom <= (line[0].bottom - line[0].top) * 0.8
        if is_close and is_heading and size == last_size:
            blocks[-1] += f" {text}"
        elif is_close and not is_heading and not blocks[-1].startswith("## "):
            blocks[-1] += f"\n{as_text(text)}"
        else:
            blocks.append(f"## {text}" if is_heading else as_text(text))
        bottom, last_size = line[0].bottom, size
    return blocks
