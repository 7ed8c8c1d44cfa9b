"""Relative dates in languages other than English, from the Unicode CLDR phrases that dateparser carries."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache

from dateparser.languages.loader import default_loader
from dateutil.relativedelta import relativedelta

from stores.text import CJK

_LOCALES = {"no": "nb", "tl": "fil"}
_MEANING = re.compile(r"(?P<ahead>in )?(?P<count>\d+|\\1) (?P<unit>day|week|month|year)(?: ago)?")
_ANY_NUMBER = re.compile(r"\(\\d[^)]*\)")
# dateparser spells out few numbers in these languages.
_TWO_TO_TEN = {
    "es": "dos tres cuatro cinco seis siete ocho nueve diez",
    "it": "due tre quattro cinque sei sette otto nove dieci",
    "nl": "twee drie vier vijf zes zeven acht negen tien",
    "pt": "d(?:ois|uas) três quatro cinco seis sete oito nove dez",
}
# After these, the German and Spanish words for "tomorrow" mean "morning".
_NOT_A_MORNING = (
    r"(?<!\bla )(?<!\besta )(?<!\bcada )(?<!\bam )(?<!\bguten )(?<!\bjeden )(?<!\bheute )(?<!\bgestern )"
)
_LETTER = rf"[^\W{CJK}]"


@dataclass(frozen=True)
class _Phrase:
    pattern: str
    count: int | None  # None if the pattern reads it from the text
    sign: int
    unit: str


def shifted(day: date, count: int, unit: str) -> date:
    months = {"month": count, "year": 12 * count}.get(unit, 0)
    moved: date = day + relativedelta(months=months, days={"day": count, "week": 7 * count}.get(unit, 0))
    return moved


def period_around(day: date, unit: str) -> str:
    monday = day - timedelta(day.weekday())
    return {"week": f"{monday} – {monday + timedelta(6)}", "month": f"{day:%Y-%m}", "year": str(day.year)}[
        unit
    ]


def with_dates_added(text: str, said: date, language: str) -> str:
    """The date follows the words, as in "gestern (2026-01-06)". To replace them would break the sentence."""
    numbers, phrases, any_phrase = _grammar(language)

    def dated(match: re.Match[str]) -> str:
        phrase, found = next(
            (each, found)
            for each in phrases
            if (found := re.fullmatch(each.pattern, match[0], re.IGNORECASE))
        )
        count = _count(found["count"], numbers) if phrase.count is None else phrase.count
        day = shifted(said, phrase.sign * count, phrase.unit)
        if phrase.count is None or phrase.unit == "day":
            return f"{match[0]} ({day})"
        return f"{match[0]} ({period_around(day, phrase.unit)})"

    return any_phrase.sub(dated, text)


def _count(written: str, numbers: dict[str, int]) -> int:
    spelt = (count for word, count in numbers.items() if re.fullmatch(word, written, re.IGNORECASE))
    return int(written) if written.isdecimal() else next(spelt)


@cache
def _grammar(language: str) -> tuple[dict[str, int], list[_Phrase], re.Pattern[str]]:
    info = default_loader.get_locale(_LOCALES.get(language, language)).info
    rules = [rule for each in info.get("simplifications", []) for rule in each.items()]
    numbers = {word: int(count) for word, count in rules if str(count).isdecimal() and "\\" not in word}
    numbers |= {word: count for count, word in enumerate(_TWO_TO_TEN.get(language, "").split(), 2)}
    number = "(?P<count>" + "|".join([r"\d{1,3}", *numbers]) + ")"
    phrases = []
    for meaning, forms in (info["relative-type"] | info.get("relative-type-regex", {})).items():
        if meant := _MEANING.fullmatch(meaning):
            count = int(meant["count"]) if meant["count"].isdecimal() else None
            for form in forms:
                pattern = _ANY_NUMBER.sub(lambda _: number, form, 1) if count is None else re.escape(form)
                sign = 1 if meant["ahead"] else -1
                phrases.append(_Phrase(pattern.replace("'", "['’]"), count, sign, meant["unit"]))
    phrases.sort(key=lambda phrase: -len(phrase.pattern))
    either = "|".join(phrase.pattern.replace("?P<count>", "?:") for phrase in phrases)
    whole = rf"{_NOT_A_MORNING}(?<!{_LETTER})(?:{either})(?!{_LETTER})"
    return numbers, phrases, re.compile(whole, re.IGNORECASE)
