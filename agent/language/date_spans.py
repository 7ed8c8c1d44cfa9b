"""Where a text writes a date, so that its day and month are not taken for amounts."""

import re
from functools import cache

from babel.dates import get_month_names

from agent.language.detection import ENGLISH
from stores.text import normalise

_IN_DIGITS = r"(?<=\d{4}[-/])\d\d?[-/]\d\d?|\d\d?/\d\d?(?=/\d\d)|\d\d?[月월]\s?\d\d?[日号일]"


def places_in_dates(plain: str, languages: tuple[str, ...]) -> set[int]:
    """Of their characters, without the year's, which no amount is like. `plain` is normalised."""
    return {place for found in _dates_in(languages).finditer(plain) for place in range(*found.span())}


@cache
def _dates_in(languages: tuple[str, ...]) -> re.Pattern[str]:
    # Other languages' short names are English words, such as "set", "out" and "ago".
    names = [
        *get_month_names("abbreviated", locale=ENGLISH).values(),
        *(name for each in languages for name in get_month_names("wide", locale=each).values()),
    ]
    month = "|".join(sorted({re.escape(normalise(name)) for name in names if name.isalpha()}))
    return re.compile(
        rf"{_IN_DIGITS}|\b\d\d?(?:st|nd|rd|th|er|\.)?(?: of| de)? (?:{month})\b|\b(?:{month})\.? \d\d?(?![\d%]|[.,]\d)"
    )
