"""A cell's value as its number format shows it, with the decimal point and month names of English."""

import operator
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

# Excel shows these in the reader's own order. 01/02 could be either month, so they are written the ISO way.
LOCAL_DATES = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}
_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]0+|[#?0]+/[#?\d]+|y+|m+|d+|h+|s+|.', re.IGNORECASE
)
_CONDITION = re.compile(r"\[([<>=]+)(-?[\d.]+)\]")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_TIME = re.compile(r"y+|m+|d+|h+|s+|\[(?:h+|m+|s+)\]", re.IGNORECASE)
_DIGITS = ("0", "#", "?")


def shown(value: object, number_format: str, epoch: datetime) -> str:
    """A date is a number of days from `epoch`."""
    sections = _sections(LOCAL_DATES.get(number_format, number_format or "General"))
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, int | float):
        if len(sections) < 4 and "@" not in sections[-1]:
            return str(value)
        return "".join(str(value) if token == "@" else _literal(token) for token in sections[-1]).strip()
    tokens, sign = _section_for(value, sections)
    if any(map(_TIME.fullmatch, tokens)):
        is_a_date = abs(value) < 2_900_000  # the year 9999
        return sign + " ".join(_moment(abs(value), tokens, epoch).split()) if is_a_date else str(value)
    text = " ".join(_figure(abs(value), tokens).split())
    return text and sign + text


@lru_cache(1000)
def _sections(number_format: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(number_format):
        sections.append([]) if token == ";" else sections[-1].append(token)
    return sections


def _section_for(value: float, sections: list[list[str]]) -> tuple[list[str], str]:
    """A format has a section each for positive, negative and zero, unless it states other conditions."""
    sections = [tokens for tokens in sections[:3] if "@" not in tokens] or [["General"]]
    sign = "-" if value < 0 else ""
    conditions = [next(filter(None, map(_CONDITION.fullmatch, tokens)), None) for tokens in sections]
    if any(conditions):
        for tokens, test in zip(sections, conditions, strict=True):
            if not test or _COMPARISONS.get(test[1], operator.ne)(value, float(test[2])):
                return tokens, "" if {"-", "\\-", "(", "\\("} & set(tokens[:3]) else sign
    elif value < 0 and len(sections) > 1:
        return sections[1], ""
    return sections[2 if value == 0 and len(sections) > 2 else 0], sign


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if len(token) > 1 and token[0] in '"\\_*[':
        return {'"': token[1:-1], "\\": token[1:], "_": " ", "*": " "}.get(token[0], "")
    return token


def _figure(value: float, tokens: list[str]) -> str:
    written = [f"{value:.15g}" if token.lower() == "general" else _literal(token) for token in tokens]
    places = [place for place, token in enumerate(tokens) if token in _DIGITS]
    for place, token in enumerate(tokens):
        if token[0] in _DIGITS and "/" in token:
            whole, part = divmod(value, 1) if places else (0, value)
            below = token.partition("/")[2]
            near = Fraction(part).limit_denominator(10 ** len(below) - 1)
            fraction = f"{round(part * int(below))}/{below}" if below.strip("0#?") else str(near)
            before = _figure(whole, tokens[:place]) if whole or not part or not places else ""
            return before + (fraction if part else "") + "".join(written[place + 1 :])
    if not places:
        return "".join(written)
    point = tokens.index(".") if "." in tokens[: places[-1] + 2] else len(tokens)
    left, right = [place for place in places if place < point], [place for place in places if place > point]
    commas = [place for place, token in enumerate(tokens) if token == "," and place > places[0]]
    thousands = re.match(",*", "".join(tokens[places[-1] + 1 :]))
    scale = len(thousands[0]) if thousands else 0
    number = Decimal(f"{value:.15g}").scaleb(2 * tokens.count("%") - 3 * scale)
    for place, token in enumerate(tokens):
        if token.lower().startswith(("e+", "e-")):
            exponent = number.adjusted() if number else 0
            number, written[place] = number.scaleb(-exponent), f"E{exponent:+03}"
    rounded = number.quantize(Decimal(1).scaleb(-len(right)), ROUND_HALF_UP, Context(prec=400))
    units, _, decimals = f"{rounded:f}".partition(".")
    units = units.lstrip("0").zfill(sum(tokens[place] == "0" for place in left))
    decimals = decimals.rstrip("0").ljust(sum(tokens[place] == "0" for place in right), "0")
    for place in places + [place for place in commas if place <= places[-1] + scale]:
        written[place] = ""
    for place, digit in zip(right, decimals, strict=False):
        written[place] = digit
    if point < len(tokens) and not decimals:
        written[point] = ""
    if any(place < point and place < places[-1] for place in commas):
        units = units and f"{int(units):,}"
    else:
        for place in reversed(left[1:]):  # one by one, as in a telephone number
            units, written[place] = units[:-1], units[-1:]
    first = left[0] if left else point
    written[first] = units + written[first]
    return "".join(written)


def _moment(days: float, tokens: list[str], epoch: datetime) -> str:
    decimals = tokens.count("0")
    seconds = round(days * 86400, decimals)
    at = epoch + timedelta(seconds=seconds)
    codes = [(place, token.lower()) for place, token in enumerate(tokens) if _TIME.fullmatch(token)]
    halves = {"am/pm": "PM" if at.hour > 11 else "AM", "a/p": "P" if at.hour > 11 else "A"}
    hour = (at.hour - 1) % 12 + 1 if any(token.lower() in halves for token in tokens) else at.hour
    written = [halves.get(token.lower(), _literal(token)) for token in tokens]
    zeros = [place for place, token in enumerate(tokens) if token == "0"]
    for place, digit in zip(zeros, f"{at.microsecond:06}", strict=False):
        written[place] = digit
    letters = ["", *(code.lstrip("[")[0] for _, code in codes), ""]
    for number, (place, code) in enumerate(codes, 1):
        letter, length = letters[number], len(code.strip("[]"))
        if code[0] == "[":
            written[place] = f"{int(seconds) // {'h': 3600, 'm': 60, 's': 1}[letter]:0{length}}"
        elif letter == "y":
            written[place] = str(at.year)[-2 if length < 3 else 0 :]
        elif length > 2 and letter in "md":
            written[place] = f"{at:%B}" if letter == "m" else f"{at:%A}"
            written[place] = written[place][: 3 if length == 3 else None]
        else:
            is_minute = letters[number - 1] == "h" or letters[number + 1] == "s"
            figures = {"m": at.minute if is_minute else at.month, "d": at.day, "h": hour, "s": at.second}
            written[place] = f"{figures[letter]:0{min(length, 2)}}"
    return "".join(written)
