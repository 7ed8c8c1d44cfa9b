"""Whether a message is a plain yes or a plain no, and nothing more."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path

from agent.language.shorthand import in_full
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
        outright = _phrases(
            [*VOCABULARY["yes"], *profile.examples.get("yes", []), *(each.yes for each in buttons)]
        )
        self._acknowledgements = _phrases(VOCABULARY["acknowledgements"]) - outright
        self._yes = outright | self._acknowledgements
        self._no = _phrases([*VOCABULARY["no"], *(each.no for each in buttons)])
        self._approval, self._fillers = _phrases(VOCABULARY["approval"]), _phrases(VOCABULARY["fillers"])

    def read(self, text: str, echoes: Iterable[str] = ()) -> bool | None:
        """None if it says anything else. A yes may repeat `echoes`, as "Yes, cancel order 4471" does."""
        if len(text) > LONGEST:
            return None
        words = _words(text)
        if (said := _cut(words, self._no | self._fillers)) and said[0] in self._no:
            return False
        said = _cut(words, self._yes | self._approval | self._fillers | _phrases(echoes))
        opening = next((each for each in said if each not in self._approval), None)
        return opening in self._yes or None

    def only_acknowledges(self, text: str) -> bool:
        """As "ok thanks" does, and "ok, go ahead" does not."""
        return bool(_cut(_words(text[:LONGEST]), self._acknowledgements | self._approval | self._fillers))

    def opens_with_no(self, text: str) -> bool:
        """As "No, hold off" does, and "No problem" does not."""
        return self.read(re.split(r"[,.;!。、]", text, maxsplit=1)[0]) is False

    def opens_with_yes(self, text: str) -> bool:
        words = _words(text[:LONGEST])
        return any(words[: len(phrase)] == phrase for phrase in self._yes)


def _words(text: str) -> Phrase:
    return tuple(_WORD.findall(normalise(in_full(text))))


def _phrases(texts: Iterable[str]) -> set[Phrase]:
    return set(filter(None, map(_words, texts)))


def _cut(words: Phrase, phrases: set[Phrase]) -> list[Phrase]:
    """The phrases that the words are from end to end, or none."""
    found, longest_first = [], sorted(phrases, key=len, reverse=True)
    while words:
        if (phrase := next((each for each in longest_first if words[: len(each)] == each), None)) is None:
            return []
        found.append(phrase)
        words = words[len(phrase) :]
    return found
