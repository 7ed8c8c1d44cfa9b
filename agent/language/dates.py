"""A memory is read long after it was said, so "yesterday" has to become a date."""

import re
from datetime import date, timedelta

_DAYS = {
    "the day before yesterday": -2,
    "yesterday": -1,
    "last night": -1,
    "today": 0,
    "this morning": 0,
    "tomorrow": 1,
}
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_COUNTS = {"a": 1, "an": 1} | {
    word: n
    for n, word in enumerate(
        ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], 1
    )
}
_LENGTHS = {"day": 1, "week": 7, "month": 30, "year": 365}
_SHIFTS = {"last": -1, "this": 0, "next": 1}
_COUNT, _UNIT = rf"\d{{1,2}}|{'|'.join(_COUNTS)}", "|".join(_LENGTHS)
_RELATIVE = re.compile(
    rf"""\b(?:(?P<lead>since|from|until|by|before|after|on|of)[ ])?(?:
        (?P<day>{"|".join(_DAYS).replace(" ", "[ ]")})
      | (?P<ago>{_COUNT})[ ](?P<ago_unit>{_UNIT})s?[ ]ago
      | (?P<shift>last|this|next)[ ](?P<period>week|month|year)
      | (?:(?P<which>last|this|next)[ ])?(?P<weekday>{"|".join(_WEEKDAYS)})
    )\b(?!['’])""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,  # or else "ſ" would match "s"
)
_FUTURE = re.compile(r"\b(?:will|going to|due|until|by)\b|'ll\b", re.IGNORECASE)
_HABIT = re.compile(r"\b(?:every|each|always|never|only)\b", re.IGNORECASE)


def with_absolute_dates(text: str, said: date) -> str:
    def absolute(match: re.Match[str]) -> str:
        found = {name: value.lower() for name, value in match.groupdict().items() if value}
        if "weekday" in found and (_HABIT.search(text) or not found.keys() & {"lead", "which"}):
            return match[0]
        preposition, moment = _resolve(found, said, is_ahead=bool(_FUTURE.search(text)))
        return f"{match['lead'] or preposition} {moment}"

    return _RELATIVE.sub(absolute, text)


def _resolve(found: dict[str, str], said: date, *, is_ahead: bool) -> tuple[str, str]:
    if "day" in found:
        return "on", str(said + timedelta(_DAYS[found["day"]]))
    if "ago" in found:
        days = (_COUNTS.get(found["ago"]) or int(found["ago"])) * _LENGTHS[found["ago_unit"]]
        return "on" if found["ago_unit"] == "day" else "around", str(said - timedelta(days))
    if "weekday" in found:
        ahead = (_WEEKDAYS.index(found["weekday"]) - said.weekday()) % 7
        is_ahead = found.get("which") == "next" or (is_ahead and found.get("which") != "last")
        return "on", str(said + timedelta(ahead or 7 if is_ahead else ahead - 7))
    shift = _SHIFTS[found["shift"]]
    if found["period"] == "week":
        return "in", f"the week of {said + timedelta(7 * shift - said.weekday())}"
    if found["period"] == "year":
        return "in", str(said.year + shift)
    year, month = divmod(said.year * 12 + said.month - 1 + shift, 12)
    return "in", f"{date(year, month + 1, 1):%B %Y}"
