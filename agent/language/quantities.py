"""Figures with their units, in any language. Babel has Unicode's number formats and names of units."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

from babel.dates import format_timedelta
from babel.numbers import get_currency_name, get_decimal_symbol
from babel.units import format_unit

from agent.language.date_spans import places_in_dates
from agent.language.detection import ENGLISH, SURE, likeliest_language
from stores.text import CJK, normalise

# A few words do not show their language, so these are tried too.
COMMONEST = ("de", "es", "fr", "it", "nl", "pt", "ja", "zh")
_SECONDS: dict[Any, int] = {
    "second": 1,
    "minute": 60,
    "hour": 3600,
    "day": 86_400,
    "week": 604_800,
    "month": 2_592_000,
    "year": 31_536_000,
}
_MEASURES = {
    "concentr-percent": "%",
    **{f"length-{name}meter": f"{name[:1]}m" for name in ("kilo", "centi", "milli")},
    **{f"digital-{name}byte": f"{name[0]}b" for name in ("kilo", "mega", "giga", "tera")},
    "length-meter": "meter",
    "length-mile": "mile",
    "length-inch": "inch",
    "length-foot": "foot",
    "mass-kilogram": "kg",
    "mass-gram": "gram",
    "mass-ounce": "oz",
    "volume-milliliter": "ml",
    "volume-liter": "liter",
    "electric-volt": "volt",
    "power-watt": "watt",
    "frequency-megahertz": "mhz",
    "frequency-gigahertz": "ghz",
}
CURRENCIES = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "CHF": "chf"}
_ABBREVIATED = {
    **{unit: unit for unit in ("ms", "am", "pm", "thousand", "million", "billion")},
    **{"sec": "second", "secs": "second", "min": "minute", "mins": "minute", "hr": "hour", "hrs": "hour"},
    **{"h": "hour", "g": "gram", "w": "watt", "v": "volt", "ft": "foot", "mi": "mile", "cents": "cent"},
    **{f"{name}re{end}": f"{name}er" for name in ("met", "lit") for end in ("", "s")},
    **{unit: unit for unit in ("cent", "°c", "°f", "kbps", "mbps", "gbps")},
    **dict.fromkeys(("lb", "lbs"), "£"),  # "pounds" may be either
    **{"a.m": "am", "p.m": "pm", "per cent": "%"},
}
# Spaces set off thousands only in a price. Elsewhere they may part two figures.
_NUMBER = r"\d{1,3}(?:[\s']\d{3}){1,5}(?:[.,]\d+)?(?=\s?[€$£]|\s(?:eur|chf))|\d+(?:[.,]\d{2,3}(?=[.,]\d))*(?:[.,]\d+)?"
_FIGURE = re.compile(
    rf"""(?:(?P<currency>[$€£¥₹]|\b(?:usd|eur|gbp|chf))\s?)?(?P<low>{_NUMBER})
        (?:\s*(?:[-–~]|to|and|or|bis|a|tot|至|到|から)\s*[$€£]?(?P<high>{_NUMBER})(?=\s?[^\W\d]|\s?[%€$£]))?""",
    re.VERBOSE,
)
_AFTER = re.compile(
    rf"[\s-]?(?:(?:full|more|whole|extra)\s)?(?:(?P<basis>business|working|calendar)\s)?(?P<word>°[cf]|[ap]\.m|per cent|[%€$£¥₹]|[{CJK}]{{1,5}}|[^\W\d_]{{1,25}})"
)
_PERIOD = re.compile(r"(?:\s(?:a|an|per|each|pro|im|par|por|al)\s|/)([^\W\d_]{1,25})")
_BASES = {"working": "business", "werk": "business", "arbeits": "business", "kalender": "calendar"}
_DAY_OR_DAYS = re.compile(r"[日일](?![間간]|以内)")  # "5日" may be the fifth, or five days

Kind = Literal["date", "amount", ""]


@dataclass(frozen=True)
class Figure:
    value: str
    unit: str = ""
    basis: str = ""  # business or calendar days, or the period of a price
    written: str = field(default="", compare=False)
    kind: Kind = field(default="", compare=False)  # empty if it may be either

    def agrees_with(self, other: "Figure") -> bool:
        pairs = ((self.unit, other.unit), (self.basis, other.basis), (self.kind, other.kind))
        is_as_much = self.value == other.value or (bool(self.written) and self.written == other.written)
        return is_as_much and all(a == b or not a or not b for a, b in pairs)


def figures_in(plain: str) -> Iterator[Figure]:
    """`plain` is normalised."""
    if not (matches := list(_FIGURE.finditer(plain))):
        return
    likeliest, chance = likeliest_language(plain)
    language = likeliest if chance >= SURE else None
    tried = (ENGLISH,) if language == ENGLISH else (language or ENGLISH, ENGLISH, *COMMONEST)
    in_dates = places_in_dates(plain, tried)
    for found in matches:
        after = _AFTER.match(plain, found.end())
        unit = _unit(found["currency"] or (after["word"] if after else ""), tried)
        period = _PERIOD.match(plain, found.end()) or (after and unit and _PERIOD.match(plain, after.end()))
        each = _unit(period[1], tried) if period else ""
        days = after and (after["basis"] or next(filter(after["word"].startswith, _BASES), ""))
        basis = each if each in _SECONDS else _BASES.get(days or "", days or "")
        is_an_amount = unit and not _DAY_OR_DAYS.match(plain, found.end())
        kind: Kind = "amount" if is_an_amount else "date" if found.end() - 1 in in_dates else ""
        for number in filter(None, (found["low"], found["high"])):
            value = _value(number, None if unit in CURRENCIES.values() else language)
            yield Figure(value, unit, basis, number, kind)


def _value(number: str, language: str | None) -> str:
    """The last mark is the decimal one, unless it may set off thousands and the language does not say otherwise."""
    whole, mark, fraction = [*re.split(r"([.,])(?=\d+$)", number), "", ""][:3]
    may_be_thousands = len(fraction) == 3 and re.fullmatch(rf"[1-9]\d{{0,2}}(?:\{mark}\d{{2,3}})*", whole)
    if may_be_thousands and (mark in whole or not language or get_decimal_symbol(language) != mark):
        whole, fraction = whole + fraction, ""
    digits = re.sub(r"\D", "", whole).lstrip("0") or "0"
    return f"{digits}.{fraction}".rstrip("0").rstrip(".")


def _unit(word: str, languages: tuple[str, ...]) -> str:
    for names in map(_units_in, languages if word else ()):
        if word in names:
            return names[word]
        if re.match(f"[{CJK}]", word) and (start := max(filter(word.startswith, names), key=len, default="")):
            return names[start]
    # As in "Werktagen" or "営業日".
    compound = re.search(r"(?:werk|arbeits|kalender|営業|工作)(\w+)", word)
    return _unit(compound[1], languages) or "day" if compound else ""


@cache
def _units_in(language: str) -> dict[str, str]:
    """Each unit's names, in every number, and a time's also after "in" and before "ago"."""
    names: dict[str, str] = {}
    for count in (1, 2, 5, 21):
        written = {
            **{format_unit(count, f"duration-{unit}", locale=language): unit for unit in _SECONDS},
            **{format_unit(count, measure, locale=language): unit for measure, unit in _MEASURES.items()},
            **{
                format_timedelta(
                    sign * count * seconds, unit, 10**9, add_direction=True, locale=language
                ): unit
                for unit, seconds in _SECONDS.items()
                for sign in (1, -1)
            },
        }
        for text, unit in written.items():
            if name := re.search(r"\d ?([^\W\d]+)", normalise(text)):
                names.setdefault(name[1], unit)
        for code, sign in CURRENCIES.items():  # its noun, as in "British pounds" or "livres sterling"
            words = re.findall(r"\w+", normalise(get_currency_name(code, count, language)))
            names.setdefault(words[0 if language in ("es", "fr", "it", "pt") else -1], sign)
    short = {unit: unit for unit in (*_MEASURES.values(), *CURRENCIES.values())}
    codes = {code.lower(): sign for code, sign in CURRENCIES.items()}
    return names | (short | codes | _ABBREVIATED if language == ENGLISH else {})
