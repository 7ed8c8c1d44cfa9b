"""A memory is read long after it was said, so "yesterday" has to become a date.

English has a grammar here, since date libraries take "may", "second" and "2 days" for dates in running text.
"""

import re
from datetime import date, timedelta

from agent.language.detection import ENGLISH, likeliest_language
from agent.language.foreign_dates import shifted, with_dates_added

_DAYS = {
    "the day before yesterday": -2,
    "the night before last": -2,
    "yesterday": -1,
    "last night": -1,
    **dict.fromkeys(["today", "earlier today", "later today", "tonight"], 0),
    **dict.fromkeys(["this morning", "this afternoon", "this evening"], 0),
    "tomorrow": 1,
    "the day after tomorrow": 2,
}
_NUMBERS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty"""
_ROUGHLY = {"a couple of": 2, "a couple": 2, "a few": 3, "couple of": 2, "few": 3, "several": 4}
_COUNTS = (
    _ROUGHLY
    | {word: count for count, word in enumerate(_NUMBERS.split(), 1)}
    | {"thirty": 30, "sixty": 60, "ninety": 90, "an": 1, "a": 1}
)
_SHIFTS = {"before last": -2, "last": -1, "this past": -1, "this": 0, "the": 0}
_SHIFTS |= {"this coming": 1, "next": 1, "after next": 2}
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_MONTHS = [f"{date(2000, month, 1):%B}".lower() for month in range(1, 13)]
_UNIT = "(?P<unit>minute|hour|day|week|fortnight|month|year)s?"
_SPAN = rf"(?:about |around )?(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)}) {_UNIT}"
_WHICH = "(?<!the )(?<!my )(?<!our )(?P<which>this past|this coming|last|this|next|(?<=end of )the)"
_PERIOD = "(?P<period>weekend|week|month|quarter|year)"
_WEEKDAY = f"(?P<weekday>{'|'.join(_WEEKDAYS)})"
_FORMS = [
    rf"{_SPAN} (?P<ago>ago|back)(?: today)?",
    rf"(?:in )?{_SPAN}(?: from now| from today|'s? time|' time)",
    rf"(?P<unless_past>in) {_SPAN}",
    rf"(?P<since>for|in|over) the (?:last|past) (?:(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)}) )?{_UNIT}(?! of)",
    rf"(?P<since>for) {_SPAN} now",
    rf"(?P<day>{'|'.join(_DAYS)})(?: (?:morning|afternoon|evening|night))?",
    rf"the {_PERIOD} (?P<which>before last|after next)",
    rf"{_WEEKDAY} (?:of )?{_WHICH} (?P<period>week)",
    rf"{_WHICH} {_PERIOD}",
    rf"{_WHICH} (?P<month>{'|'.join(_MONTHS)})(?<!this may)",
    rf"(?:{_WHICH} )?{_WEEKDAY}",
]
_LEAD = "(?:(?P<lead>since|from|until|till|by|before|after|on|of|for) )?"
# In ASCII, or else "ſ" would match "s".
_PATTERNS = [
    re.compile(rf"\b{_LEAD}(?<![.,-]){form}\b(?P<whose>['’]s)?", re.IGNORECASE | re.ASCII) for form in _FORMS
]
_FUTURE = re.compile(r"\b(?:will|going to|due|scheduled|expected|booked)\b|'ll\b", re.IGNORECASE)
_PAST = re.compile(
    r"\b(?:\w+[^e\W]ed|was|were|been|had|did|got|came|went|broke|sent|paid|bought|took|left|made|told|said|spoke|lost"
    r"|began|wrote|heard|since|times)(?:n't)?\b",
    re.IGNORECASE,
)
_HABIT = re.compile(r"\b(?:every|each|always|never|only|usually)\b", re.IGNORECASE)


def with_absolute_dates(text: str, said: date) -> str:
    is_past = bool(_PAST.search(text)) and not _FUTURE.search(text)
    is_habit = bool(_HABIT.search(text))

    def absolute(match: re.Match[str]) -> str:
        found = {name: value.lower() for name, value in match.groupdict().items() if value}
        is_any_week = "weekday" in found and "which" not in found and (is_habit or "lead" not in found)
        if is_any_week or ("unless_past" in found and (is_past or is_habit)):  # "it broke in two days"
            return match[0]
        preposition, moment = _resolve(found, said, is_past=is_past and found.get("lead") != "until")
        lead = match["lead"] or ("" if match["whose"] else preposition)
        return f"{lead} {moment}{match['whose'] or ''}".lstrip()

    language, _ = likeliest_language(text)  # a guess will do, since only that language's phrases match
    try:
        dated = text if language == ENGLISH else with_dates_added(text, said, language)
        for pattern in _PATTERNS:
            dated = pattern.sub(absolute, dated)
    except (OverflowError, ValueError):  # off the calendar
        return text
    return dated


def _resolve(found: dict[str, str], said: date, *, is_past: bool) -> tuple[str, str]:
    """The date, and the preposition that goes with it."""
    if "day" in found:
        return "on", str(said + timedelta(_DAYS[found["day"]]))
    if "unit" in found:
        return _counted(found, said)
    shift = _SHIFTS[found.get("which", "this")]
    monday = shifted(said, shift, "week") - timedelta(said.weekday())
    if "weekday" in found and "period" in found:
        return "on", str(monday + timedelta(_WEEKDAYS.index(found["weekday"])))
    is_behind = shift < 0 or (shift == 0 and is_past)
    if "weekday" in found:
        ahead = (_WEEKDAYS.index(found["weekday"]) - said.weekday()) % 7
        return "on", str(said + timedelta(ahead - 7 if is_behind else ahead or 7 * shift))
    if "month" in found:
        ahead = (_MONTHS.index(found["month"]) + 1 - said.month) % 12
        months = ahead - 12 if is_behind and (ahead or shift) else ahead or 12 * shift
        return "in", f"{shifted(said, months, 'month'):%B %Y}"
    match found["period"]:
        case "weekend":
            is_the_one_gone = shift == 0 and is_past and said.weekday() < 5
            return "on", f"the weekend of {monday + timedelta(-2 if is_the_one_gone else 5)}"
        case "week":
            return "in", f"the week of {monday}"
        case "month":
            return "in", f"{shifted(said, shift, 'month'):%B %Y}"
        case "quarter":
            day = shifted(said, 3 * shift, "month")
            return "in", f"Q{(day.month + 2) // 3} {day.year}"
    return "in", str(said.year + shift)


def _counted(found: dict[str, str], said: date) -> tuple[str, str]:
    written, unit = found.get("count", "a"), found["unit"]
    count = int(written) if written.isdigit() else _COUNTS[written]
    if unit in ("minute", "hour"):
        count, unit = count // (24 if unit == "hour" else 24 * 60), "day"
    elif unit == "fortnight":
        count, unit = 2 * count, "week"
    day = shifted(said, -count if found.keys() & {"ago", "since"} else count, unit)
    if "since" in found:
        return "since", str(day)
    return "on" if unit == "day" and written not in _ROUGHLY else "around", str(day)
