"""A model's draft as sentences, each with the lines that it cites."""

import re
from collections.abc import Container
from dataclasses import dataclass

from agent.knowledge.lines import lines_of
from agent.language.markup import LIST_MARK

MOST_CITED = 50  # in one range
_MARK = r"\[L\d{1,6}(?: ?[,;–-] ?L?\d{1,6}){0,30}\](?!\()"
_MARKS = re.compile(rf"[ \t]?{_MARK}")
_AFTER_THE_STOP = re.compile(rf"([.!?。！？][\"”’')*]{{0,3}})((?: ?{_MARK})+)")


@dataclass(frozen=True)
class Sentence:
    text: str
    cited: tuple[int, ...]


def without_marks(draft: str) -> str:
    return _MARKS.sub("", re.sub(rf"\n[ \t]*(?:{_MARK} ?)+(?=\n|$)", "", draft)).strip()


def sentences_of(draft: str, known: Container[int]) -> list[Sentence]:
    """A step, a row and a block of code each count as one."""
    found: list[Sentence] = []
    for line in lines_of(_AFTER_THE_STOP.sub(r"\2\1", draft)):
        cited = tuple(number for number in _numbers(line.text) if number in known)
        if re.search(r"\w", LIST_MARK.sub("", text := without_marks(line.text))) or "](" in text:
            found.append(Sentence(text, cited))
        elif found:  # marks on a line of their own, as under a block of code
            found[-1] = Sentence(found[-1].text, found[-1].cited + cited)
    return found


def _numbers(text: str) -> list[int]:
    ranges = re.findall(r"(\d+)(?: ?[–-] ?L?(\d+))?", " ".join(_MARKS.findall(text)))
    return [n for first, last in ranges for n in range(int(first), int(last or first) + 1)[:MOST_CITED]]
