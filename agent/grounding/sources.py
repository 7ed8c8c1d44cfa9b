"""The evidence as lines, and the few of them that a sentence is compared with."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from agent.evidence import Evidence
from agent.language.markup import without_markup
from stores.scoring import bm25
from stores.text import sentences, shorten, terms

NEAREST_LINES = 3
CONTEXT_CHARACTERS = 1000
LINE_CHARACTERS = 600


@dataclass(frozen=True, order=True)
class Line:
    place: int
    quote: str  # as it is written
    text: str  # as it is read: without markup, and a table's cells under their columns' names
    source: Evidence


def lines_of(evidence: Sequence[Evidence]) -> list[Line]:
    found = [(quote, text, item) for item in evidence for quote, text in _read(item.text) if terms(text)]
    return [Line(place, *each) for place, each in enumerate(found)]


def _read(text: str) -> list[tuple[str, str]]:
    read = []
    for is_table, group in groupby(text.splitlines(), lambda line: line.startswith("|")):
        rows = list(group)
        if is_table and len(rows) > 2:
            names = _cells(rows[0])
            for row in rows[2:]:
                cells = [f"{name}: {cell}" for name, cell in zip(names, _cells(row), strict=False) if cell]
                read.append((row, ", ".join(cell.lstrip(": ") for cell in cells) + "."))
        else:
            read += [(each, without_markup(each)) for each in sentences("\n".join(rows))]
    return read


def _cells(row: str) -> list[str]:
    return [without_markup(cell) for cell in row.strip().strip("|").split("|")]


def nearest(claim: str, lines: Sequence[Line]) -> list[Line]:
    """Best first. Each further line is the best for the words that the others lack.

    The judge mistakes a similar passage for a contradiction, so a second source is used only if it adds words.
    """
    words = {str(line.place): terms(line.text) for line in lines}
    asked = left = set(terms(claim))
    overall, chosen = bm25(asked, words), list[Line]()
    held: dict[Evidence, set[str]] = {}
    for line in lines:
        held.setdefault(line.source, set()).update(asked.intersection(words[str(line.place)]))
    most = max(map(len, held.values()), default=0)
    candidates = [line for line in lines if len(held[line.source]) == most]
    while candidates and len(chosen) < NEAREST_LINES:
        fresh = bm25(left, words)
        best = max(candidates, key=lambda line: fresh[str(line.place)] + overall[str(line.place)] / 4)
        chosen.append(best)
        left = left - set(words[str(best.place)])
        sources = {line.source for line in chosen}
        lacking = asked.difference(*(held[source] for source in sources))
        candidates = [
            line
            for line in lines
            if line not in chosen and (line.source in sources or lacking.intersection(words[str(line.place)]))
        ]
    return chosen


def in_context(chosen: Sequence[Line], lines: Sequence[Line]) -> list[Line]:
    """The chosen lines and their neighbours, which may hold conditions and exceptions."""
    kept, sources = set(chosen), {line.source for line in chosen}
    around = [line for line in lines if line.source in sources and line not in kept]

    def distance(line: Line) -> int:
        own = ((rank, each) for rank, each in enumerate(chosen, 1) if each.source == line.source)
        return min(abs(line.place - each.place) * rank for rank, each in own)

    for line in sorted(around, key=distance):
        if sum(len(each.text) for each in kept) + len(line.text) > CONTEXT_CHARACTERS:
            break
        kept.add(line)
    return list(kept)


def as_text(lines: Sequence[Line]) -> str:
    """In their own order, each passage under its headings."""
    parts = []
    for source, own in groupby(sorted(lines), lambda line: line.source):
        heading = [f"{source.label.replace(' › ', ': ')}:"] if source.label else []
        parts += [*heading, *(_closed(shorten(line.text, LINE_CHARACTERS)) for line in own)]
    return " ".join(parts)


def _closed(text: str) -> str:
    return f"{text}." if text[-1].isalnum() else text
