"""The evidence of a conversation as numbered lines. A model cites the numbers, and the check reads them."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from agent.events import Citation
from agent.evidence import Evidence
from agent.knowledge.lines import Line, as_markdown, lines_of, with_needs
from agent.language.claims import read_claim
from agent.language.markup import without_markup
from stores.scoring import bm25
from stores.text import terms

NEAREST = 3


@dataclass(frozen=True)
class Source:
    evidence: Evidence
    first: int  # the number of its first line

    @property
    def lines(self) -> Sequence[Line]:
        return lines_of(self.evidence.text)

    @property
    def numbers(self) -> range:
        return range(self.first, self.first + len(self.lines))

    def excerpt(self, numbers: Iterable[int]) -> str:
        """These lines, with all that they need in order to be true."""
        return as_markdown(self.lines, with_needs(self.lines, [n - self.first for n in numbers]))

    def as_prompt(self) -> str:
        """What a customer wrote is set in quotation marks, so that it cannot pose as a source."""
        item = self.evidence
        shown = (
            f"L{number} {'## ' * (line.kind == 'heading')}{line.text.rstrip()}"
            if item.is_company_word
            else f"L{number} {json.dumps(line.text.strip(), ensure_ascii=False)}"
            for number, line in zip(self.numbers, self.lines, strict=True)
        )
        return "\n".join([f"[{item.heading}]", *shown])


class Sources:
    """Numbered in the order in which it came, so that a line keeps its number as the conversation grows."""

    def __init__(self, evidence: Iterable[Evidence]) -> None:
        self._sources: dict[tuple[str, str, str], Source] = {}
        self._by_number: dict[int, Source] = {}
        for item in evidence:
            if (key := _key(item)) not in self._sources:
                source = self._sources[key] = Source(item, len(self._by_number) + 1)
                self._by_number |= dict.fromkeys(source.numbers, source)

    def __contains__(self, number: object) -> bool:
        return number in self._by_number

    def all(self) -> list[Source]:
        return list(self._sources.values())

    def of(self, item: Evidence) -> Source:
        return self._sources[_key(item)]

    def text(self, number: int) -> str:
        source = self._by_number[number]
        return without_markup(source.lines[number - source.first].text)

    def grouped(self, numbers: Iterable[int]) -> list[tuple[Source, list[int]]]:
        return [
            (source, list(own)) for source, own in groupby(sorted(set(numbers)), self._by_number.__getitem__)
        ]

    def citations(self, numbers: Iterable[int]) -> list[Citation]:
        return [
            replace(source.evidence.citation, quote=source.excerpt(own))
            for source, own in self.grouped(numbers)
            if source.evidence.citation
        ]

    def nearest(self, sentence: str) -> list[int]:
        """For a sentence that cites nothing: the best line, and then those that have the words that it lacks."""
        words = {
            str(n): terms(self.text(n))
            for n, each in self._by_number.items()
            if each.evidence.kind != "customer"
        }
        left, chosen = {*terms(sentence), *(each.value for each in read_claim(sentence).figures)}, list[int]()
        while words and len(chosen) < NEAREST:
            scores = bm25(left, words)
            best = max(scores, key=scores.__getitem__)
            if len(left.intersection(words[best])) < (2 if chosen else 1):
                break
            left -= set(words[best])
            chosen.append(int(best))
        return chosen


def _key(item: Evidence) -> tuple[str, str, str]:
    return item.kind, item.ref, item.text
