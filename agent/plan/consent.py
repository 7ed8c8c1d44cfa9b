"""Whether a message is a plain yes or a plain no, and nothing more."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from pathlib import Path

from agent.profile import Profile
from stores.text import CJK, normalise

VOCABULARY: dict[str, list[str]] = tomllib.loads(Path(__file__).with_name("consent.toml").read_text("utf-8"))
LONGEST = 300  # characters
# Any other mark, such as "?", is a word that the vocabulary lacks.
_WORD = re.compile(rf"[{CJK}]|[^\W{CJK}]+|[^\s.,!¡'。、-]")

Phrase = tuple[str, ...]


class Consent:
    def __init__(self, profile: Profile) -> None:
        buttons = profile.labels.values()  # what the widget sends
        self._yes = _phrases(
            [*VOCABULARY["yes"], *profile.examples.get("yes", []), *(each.yes for each in buttons)]
        )
        self._no = _phrases([*VOCABULARY["no"], *(each.no for each in buttons)])
        self._fillers = _phrases(VOCABULARY["fillers"])

    def read(self, text: str, echoes: Iterable[str] = ()) -> bool | None:
        """None if it says anything else. A yes may repeat `echoes`, as "Yes, cancel order 4471" does."""
        if len(text) > LONGEST:
            return None
        words = _words(text)
        if _is_only(words, self._no, self._fillers):
            return False
        return _is_only(words, self._yes, self._fillers | _phrases(echoes)) or None

    def opens_with_yes(self, text: str) -> bool:
        words = _words(text[:LONGEST])
        return any(words[: len(phrase)] == phrase for phrase in self._yes)


def _words(text: str) -> Phrase:
    return tuple(_WORD.findall(normalise(text)))


def _phrases(texts: Iterable[str]) -> set[Phrase]:
    return set(filter(None, map(_words, texts)))


def _is_only(words: Sequence[str], telling: set[Phrase], others: set[Phrase]) -> bool:
    """Whether the words are these phrases from end to end, beginning with a telling one."""
    start, longest_first = 0, sorted(telling | others, key=len, reverse=True)
    while start < len(words):
        phrase = next((each for each in longest_first if words[start : start + len(each)] == each), None)
        if phrase is None or (start == 0 and phrase not in telling):
            return False
        start += len(phrase)
    return bool(words)
