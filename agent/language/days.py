"""The days that a message names, as people write them. Babel has the names of months and weekdays."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import cache
from typing import Literal

from babel import Locale, UnknownLocaleError
from dateutil.relativedelta import relativedelta

from agent.language.dates import with_dates
from agent.language.detection import ENGLISH
from agent.language.foreign_dates import shifted
from stores.text import normalise

Direction = Literal[-1, 0, 1]  # in the past, the nearest, or in the future

_YEAR_FIRST = re.compile(r"(?<![\w-])(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?![\d-])")
_IN_FIGURES = re.compile(
    r"(?<![\w./$€£-])(\d\d?)(?:([/.-])(\d\d?)\2(\d{4}|\d\d)|/(\d\d?)|\.(\d\d?)\.)(?![\w/-])"
)
_EAST_ASIAN = re.compile(r"(?:(\d{4})年)?(\d\d?)月(\d\d?)[日号]")
_ORDINAL = re.compile(r"\b(\d\d?)(?:st|nd|rd|th)\b")
_ADDED = re.compile(r"\((?:around )?(\d{4}-\d\d-\d\d)\)")
_DAY, _YEAR = r"\b(?P<day>\d\d?)(?:st|nd|rd|th|er|\.|o)?", r"(?:,? (?:de )?(?P<year>\d{4})\b)?"
_ALSO_WORDS = {"sat", "sun"}  # so they count only beside a date


def days_in(text: str, today: date, direction: Direction, language: str) -> list[date]:
    """More than one if it names several, or one that can be read in two ways, as 03/04 can."""
    plain, (months, weekdays) = normalise(text[:1000]), _names(language)
    readings = _written(plain, months) or list(_days_of_a_month(plain))
    written = {_placed(*_shifted(plain, today, *parts), today, direction) for parts in readings}
    named = {weekdays[word] for word in re.findall(r"[^\W\d]+", plain) if word in weekdays}
    if found := [day for day in written if day]:
        # "Friday the 9th" is neither, if the 9th is a Saturday.
        fitting = [day for day in found if not named or day.weekday() in named]
        return sorted(fitting or {*found, *(_on_weekday(each, today, direction) for each in named)})
    if written:
        return []
    if named and "ago" in plain.split():  # "a year ago last Tuesday"
        return []
    spelt_out = re.sub(r"(?i)(?:the )?\b(day (?:after|before))", r"the \1", text[:1000])
    if relative := set(_ADDED.findall(with_dates(spelt_out, today, language))):
        return sorted(map(date.fromisoformat, relative))
    return sorted(_on_weekday(each, today, -1 if "last" in plain.split() else direction) for each in named)


def _written(plain: str, months: dict[str, int]) -> list[tuple[int | None, int | None, int]]:
    """Each reading's year, month and day."""
    found: list[tuple[int | None, int | None, int]] = [
        (int(year) if year else None, int(month), int(day))
        for year, month, day in (*_YEAR_FIRST.findall(plain), *_EAST_ASIAN.findall(plain))
    ]
    for first, mark, second, year, after_a_slash, after_a_dot in _IN_FIGURES.findall(plain):
        whole = int(year) + (2000 if len(year) == 2 else 0) if year else None
        one, other = int(first), int(second or after_a_slash or after_a_dot)
        # With full stops, the day comes first everywhere.
        found += [(whole, other, one), *([] if mark == "." or after_a_dot else [(whole, one, other)])]
    month = rf"\b(?P<month>{'|'.join(map(re.escape, months))})\b\.?"
    for form in (rf"{_DAY}[ -]?(?:of |de )?{month}{_YEAR}", rf"{month} (?:the )?{_DAY}\b{_YEAR}"):
        for each in re.finditer(form, plain):
            found.append(
                (int(each["year"]) if each["year"] else None, months[each["month"]], int(each["day"]))
            )
        plain = re.sub(form, " ", plain)
    return found


def _days_of_a_month(plain: str) -> Iterator[tuple[int | None, int | None, int]]:
    return ((None, None, int(day)) for day in _ORDINAL.findall(plain))


def _shifted(
    plain: str, today: date, year: int | None, month: int | None, day: int
) -> tuple[int | None, int | None, int]:
    """With "last year" or "next month", if it says so."""
    if not (found := re.search(r"\b(last|this|next) (year|month)\b", plain)):
        return year, month, day
    near = shifted(today, ["last", "this", "next"].index(found[1]) - 1, found[2])
    return year or near.year, month or near.month, day


def _placed(year: int | None, month: int | None, day: int, today: date, direction: Direction) -> date | None:
    """What is left out is filled in so that it lies nearest, in that direction."""
    possible = []
    for shift in (-1, 0, 1):
        near = today + (relativedelta(years=shift) if month else relativedelta(months=shift))
        with suppress(ValueError):
            possible.append(date(year or near.year, near.month if month is None else month, day))
    possible = [each for each in possible if year or (each - today).days * direction >= 0]
    return min(possible, key=lambda each: abs(each - today), default=None)


def _on_weekday(weekday: int, today: date, direction: Direction) -> date:
    ahead, back = (weekday - today.weekday()) % 7 or 7, (today.weekday() - weekday) % 7 or 7
    return today + timedelta(ahead if direction > 0 or (direction == 0 and ahead <= back) else -back)


def locale_of(language: str) -> Locale:
    try:
        return Locale.parse(language)
    except UnknownLocaleError:
        return Locale.parse(ENGLISH)


@cache
def _names(language: str) -> tuple[dict[str, int], dict[str, int]]:
    """Of months and of weekdays, in English too."""
    months, weekdays = {"sept": 9}, {"tues": 1, "thur": 3, "thurs": 3}
    for locale in map(locale_of, (ENGLISH, language)):
        for width in ("wide", "abbreviated"):
            months |= {normalise(name).strip("."): n for n, name in locale.months["format"][width].items()}
            if width == "wide" or locale.language == ENGLISH:
                weekdays |= {
                    normalise(name).split("-")[0]: n for n, name in locale.days["format"][width].items()
                }
    return months, {name: number for name, number in weekdays.items() if name not in _ALSO_WORDS}
