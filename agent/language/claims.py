"""The parts of a statement that must match its source exactly: figures, codes, links, names, negation."""

import re
from dataclasses import dataclass
from functools import lru_cache

from agent.language.markup import LIST_MARK
from agent.language.quantities import Figure, figures_in
from stores.text import normalise, terms

_LINK = re.compile(
    r"(?:\b[a-z]{2,10}://|\bwww\.|\bmailto:)[^\s<>\"'\])`]+|(?<=\]\()[^\s)]+|\b[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"
    r"|\b[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){0,5}\.(?:com|org|net|io|gov|edu|co|uk|de|eu|app|dev|info|example)"
    r"\b(?:/[^\s<>\"'\])`]*)?"
)
# A range, such as A4-A7, is two codes.
_CODE = re.compile(
    r"\b([a-z]{1,20})[-_]?\d[a-z0-9]*(?:(?!-\1\d)[-_.][a-z0-9]+)*|\b\d+(?:\.\d+){2,}", re.ASCII
)
_NUMBER_WORDS = dict(
    zip(
        """two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
        seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred""".split(),  # noqa: SIM905
        map(str, [*range(2, 21), *range(30, 101, 10)]),
        strict=True,
    )
)
_SPELLED = re.compile(
    rf"\b(?:{'|'.join(_NUMBER_WORDS)})\b|\bone(?=[ -](?:business |working )?(?:second|minute|hour|day|week|month|year|percent|dollar|euro|thousand|million)\b)"
    r"|(?:(?<=\bup to )|(?<=\bwithin )|(?<=\btakes )|(?<=\btake )|(?<=\babout ))an?(?= (?:hour|day|week|month|year)\b)"
)
_NEGATION = re.compile(
    r"\b(?:not(?! only| limited)|no(?![,.!]| matter| later| more than)|never|cannot|none|neither|nor|unable"
    r"|unavailable|ineligible|impossible|unsupported|prohibited|excluded|nonrefundable|non(?=-))\b|n't\b"
)
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-zA-Z]{2,}\b")


@dataclass(frozen=True)
class Claim:
    words: frozenset[str]
    figures: tuple[Figure, ...]
    codes: frozenset[str]
    links: frozenset[str]
    names: frozenset[str]
    negated: bool

    @property
    def has_exact_parts(self) -> bool:
        return bool(self.figures or self.codes or self.links)


@lru_cache(maxsize=8192)
def read_claim(text: str) -> Claim:
    text = LIST_MARK.sub("", text)
    plain = normalise(text)
    links = {re.sub(r"^https?://", "", link).rstrip(".,;:!?/*") for link in _LINK.findall(plain)}
    plain = _LINK.sub(" ", plain)
    codes = {re.sub(r"[-_]|^v(?=\d)", "", code[0]) for code in _CODE.finditer(plain)}
    plain = _SPELLED.sub(lambda word: _NUMBER_WORDS.get(word[0], "1"), plain)
    return Claim(
        words=frozenset(term for term in terms(plain) if not term[0].isdigit()),
        figures=tuple(figures_in(_CODE.sub(" ", plain))),
        codes=frozenset(codes),
        links=frozenset(links),
        names=frozenset(terms(" ".join(_NAME.findall(text)))),
        negated=bool(_NEGATION.search(plain)),
    )
