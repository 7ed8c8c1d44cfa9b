"""Words that stand together on a line: a line of prose, or of a table's cell."""

import re
from dataclasses import dataclass
from functools import cached_property

from kb_ingest.parsers.pdf.words import Word, line_text

WIDEST_SPACE = 0.9  # of the font's size
# What is set apart from its text and is no cell: a list's mark, or a currency's sign.
LEADS = re.compile(
    r"[•◦▪■●○·$€£¥\uf000-\uf0ff]|\(?(?:\.\d{1,2}|\d{1,2}(?:\.\d+){2,}|(?:\d{1,2}|[a-zA-Z]|[ivx]+)[.)])"
)


@dataclass
class Phrase:
    words: list[Word]
    order: int  # in which it was written

    @cached_property
    def left(self) -> float:
        return min(word.left for word in self.words)

    @cached_property
    def right(self) -> float:
        return max(word.right for word in self.words)

    @property
    def top(self) -> float:
        return self.words[-1].top

    @property
    def bottom(self) -> float:
        return self.words[-1].bottom

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def text(self) -> str:
        return line_text(self.words)

    @property
    def length(self) -> int:
        return len(self.text.split())


def phrases_of(words: list[Word]) -> list[Phrase]:
    runs: list[list[Word]] = []
    for word in words:
        if runs and _follows(runs[-1], word):
            runs[-1].append(word)
        else:
            runs.append([word])
    return [Phrase(run, order) for order, run in enumerate(runs)]


def _follows(run: list[Word], word: Word) -> bool:
    last = run[-1]
    height = max(word.bottom - word.top, last.bottom - last.top)
    gap = max(
        word.left - max(each.right for each in run[-30:]), min(each.left for each in run[-30:]) - word.right
    )
    is_led = len(run) == 1 and (LEADS.fullmatch(last.text) or last.text in "-–*") and gap < height * 4
    return abs(word.bottom - last.bottom) < height / 2 and bool(gap < height * WIDEST_SPACE or is_led)


def lines_of(phrases: list[Phrase]) -> list[list[Phrase]]:
    """From the top down, and each from the left."""
    lines: list[list[Phrase]] = []
    for phrase in sorted(phrases, key=lambda phrase: phrase.bottom):
        if lines and phrase.bottom - lines[-1][0].bottom < phrase.height * 0.45:
            lines[-1].append(phrase)
        else:
            lines.append([phrase])
    return [sorted(line, key=lambda phrase: phrase.left) for line in lines]
