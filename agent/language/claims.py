"""The parts of a statement that must match its source exactly: figures, codes, links, names, negation."""

import re
from dataclasses import dataclass
from functools import lru_cache

from agent.language.markup import LIST_MARK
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
_UNITS = {
    "$": r"\$|dollars?|usd",
    "€": "€|euros?|eur",
    "£": "£|pounds?|gbp",
    "%": "%|percent|per cent",
    "second": "seconds?|secs?",
    "minute": "minutes?|mins?",
    "hour": "hours?|hrs?",
    "day": "days?",
    "week": "weeks?",
    "month": "months?",
    "year": "years?",
    "am": r"am|a\.m",
    "pm": r"pm|p\.m",
    **{unit: unit for unit in ("ms", "kb", "mb", "gb", "tb", "mhz", "ghz", "kg", "km", "cm", "mm")},
    **{unit: unit for unit in ("thousand", "million", "billion")},
}
_ANY_UNIT = "|".join(_UNITS.values())
_NUMBER = r"\d+(?:,\d{3})*(?:[.,]\d+)?"
_FIGURE = re.compile(
    rf"""([$€£])?\s?({_NUMBER})(?:\s*(?:-|–|to|and|or)\s*[$€£]?({_NUMBER})(?=\s?[a-z%]))?
        (?:[\s-]?(?:(business|working|calendar)\s)?({_ANY_UNIT.replace(" ", "[ ]")})(?![a-z]))?
        (?:(?:\s(?:a|an|per|each)\s|/)(hour|day|week|month|year)\b)?""",
    re.VERBOSE,
)
_SPELLED = re.compile(
    rf"\b(?:{'|'.join(_NUMBER_WORDS)})\b|\bone(?=[ -](?:business |working )?(?:{_ANY_UNIT})\b)"
    r"|(?:(?<=\bup to )|(?<=\bwithin )|(?<=\btakes )|(?<=\btake )|(?<=\babout ))an?(?= (?:hour|day|week|month|year)\b)"
)
_NEGATION = re.compile(
    r"\b(?:not(?! only| limited)|no(?![,.!]| matter| later| more than)|never|cannot|none|neither|nor|unable"
    r"|unavailable|ineligible|impossible|unsupported|prohibited|excluded|nonrefundable|non(?=-))\b|n't\b"
)
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-zA-Z]{2,}\b")


@dataclass(frozen=True)
class Figure:
    value: str
    unit: str = ""
    basis: str = ""  # business or calendar days, or the period of a price

    def agrees_with(self, other: "Figure") -> bool:
        pairs = ((self.unit, other.unit), (self.basis, other.basis))
        return self.value == other.value and all(a == b or not a or not b for a, b in pairs)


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
        figures=tuple(_figures(_CODE.sub(" ", plain))),
        codes=frozenset(codes),
        links=frozenset(links),
        names=frozenset(terms(" ".join(_NAME.findall(text)))),
        negated=bool(_NEGATION.search(plain)),
    )


def _figures(plain: str) -> list[Figure]:
    found = []
    for currency, low, high, basis, written, period in _FIGURE.findall(plain):
        unit = currency or next((name for name, forms in _UNITS.items() if re.fullmatch(forms, written)), "")
        for number in filter(None, (low, high)):
            value = re.sub(r",(?=\d{3})", "", number).replace(",", ".")
            value = value.rstrip("0").rstrip(".") if "." in value else value
            found.append(
                Figure(value.lstrip("0") or "0", unit, period or basis.replace("working", "business"))
            )
    return found
