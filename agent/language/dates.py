"""A memory is read long after it was said, so "yesterday" gets its date beside it. One that is in doubt gets none.

English has a grammar here, since date libraries take "may", "second" and "2 days" for dates in running text.
"""

import re
from datetime import date, timedelta

from agent.language.detection import ENGLISH, likeliest_language
from agent.language.foreign_dates import period_around, shifted, with_dates_added

_DAYS = {
    "the day before yesterday": -2,
    "the night before last": -2,
    "yesterday": -1,
    "last night": -1,
    **dict.fromkeys(["today", "tonight", "this morning", "this afternoon", "this evening"], 0),
    "the day after tomorrow": 2,
    "tomorrow": 1,
}
_NUMBERS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty"""
_COUNTS = {word: count for count, word in enumerate(_NUMBERS.split(), 1)} | {"thirty": 30, "a": 1}
_SHIFTS = {"last": -1, "this": 0, "next": 1}
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_MONTH = "|".join(f"{date(2000, month, 1):%b}" for month in range(1, 13))
_SPAN = rf"(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)}) (?P<unit>day|week|fortnight|month|year)s?"
_WEEKDAY = f"(?P<weekday>{'|'.join(_WEEKDAYS)})"
_FORMS = [
    rf"(?<!and )(?<!to )(?<!or ){_SPAN} (?P<ago>ago|back)(?! yesterday| tomorrow| last| on )",
    rf"{_SPAN}(?: from now| from today|'s? time|' time)",
    rf"(?P<unless_past>in) {_SPAN}(?!'| from| of)",
    rf"(?<!from )(?<!week )(?<!ago )(?<!\) )(?P<day>{'|'.join(_DAYS)})(?: (?:morning|afternoon|evening|night))?(?! week)",
    rf"(?:{_WEEKDAY} (?:of )?)?(?<!the )(?<!my )(?<!our )(?P<which>last|this|next) (?P<period>week|month|year)",
    rf"(?<!the )(?<!week )(?<!ago )last {_WEEKDAY}",
]
# In ASCII, or else "ſ" would match "s".
_PATTERNS = [
    re.compile(
        rf"\b(?<![.,-])(?<!half )(?<!twenty )(?<!thirty ){form}\b(?!['’]s| \()", re.IGNORECASE | re.ASCII
    )
    for form in _FORMS
]
_A_DATE = re.compile(
    rf"(?i)\d(?:st|nd|rd|th)? (?:of )?(?:{_MONTH})|\b(?:{_MONTH})[a-z]*\.? \d|\bthe \d\d?(?:st|nd|rd|th)\b"
    r"|\d[./-]\d\d?[./-]\d|\d/\d"
)
_FUTURE = re.compile(r"\b(?:will|going to|due|scheduled|expected|booked)\b|'ll\b", re.IGNORECASE)
# What someone else said on another day counts from that day.
_REPORTED = re.compile(r"\b(?:said|says?|told|promised|wrote)\b", re.IGNORECASE)
_NOT_AHEAD = re.compile(
    r"\b(?:\w+[^e\W]ed|was|were|been|had|did|got|came|went|broke|sent|paid|bought|took|left|made|lost|began|heard"
    r"|since|times|every|each|always|never|usually|prefer\w*)(?:n't)?\b",
    re.IGNORECASE,
)


def with_dates(text: str, said: date, language: str = "") -> str:
    """The words stay as they are. If they give a date themselves, none is added that could contradict it."""
    if _A_DATE.search(text):
        return text
    is_ahead = bool(_FUTURE.search(text)) or not _NOT_AHEAD.search(text)

    def dated(match: re.Match[str]) -> str:
        found = {name: value.lower() for name, value in match.groupdict().items() if value}
        if ("unless_past" in found and not is_ahead) or _REPORTED.search(match.string, 0, match.start()):
            return match[0]  # "it broke in two days"
        return f"{match[0]} ({moment})" if (moment := _resolve(found, said)) else match[0]

    language = (
        language or likeliest_language(text)[0]
    )  # a guess will do, since only that language's phrases match
    try:
        result = text if language == ENGLISH else with_dates_added(text, said, language)
        for pattern in _PATTERNS:
            result = pattern.sub(dated, result)
    except (OverflowError, ValueError):  # off the calendar
        return text
    return result


def _resolve(found: dict[str, str], said: date) -> str:
    if "day" in found:
        return str(said + timedelta(_DAYS[found["day"]]))
    if "unit" in found:
        count, unit = _COUNTS.get(found["count"]) or int(found["count"]), found["unit"]
        count, unit = (2 * count, "week") if unit == "fortnight" else (count, unit)
        day = shifted(said, -count if "ago" in found else count, unit)
        return str(day) if unit == "day" else f"around {day}"
    if "period" not in found:
        back = (said.weekday() - _WEEKDAYS.index(found["weekday"])) % 7 or 7
        return str(said - timedelta(back)) if back > said.weekday() else ""  # not one of this same week
    day = shifted(said, _SHIFTS[found["which"]], found["period"])
    if "weekday" in found and found["period"] == "week":
        return str(day + timedelta(_WEEKDAYS.index(found["weekday"]) - day.weekday()))
    return period_around(day, found["period"])
