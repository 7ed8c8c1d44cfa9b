"""The answers that code can read: an option that is named, a yes or a no, a date, an amount, or a pattern's match."""

import re
from collections import Counter
from collections.abc import Collection
from datetime import date
from functools import cache
from itertools import pairwise

from babel.dates import format_date
from babel.numbers import format_currency, format_decimal, get_currency_name, is_currency, list_currencies
from rapidfuzz.distance import OSA

from agent.actions.values import matches_of, references_in
from agent.labels import TRANSLATED
from agent.language.claims import read_claim
from agent.language.days import Direction, days_in, locale_of
from agent.language.quantities import CURRENCIES
from agent.language.shorthand import in_full
from agent.plan.choosing import RANKS
from agent.procedures.runs import Passed
from agent.walking.questions import Question
from stores.text import normalise, terms

DIRECTIONS: dict[str, Direction] = {"past_date": -1, "date": 0, "future_date": 1}
_YES = "|".join(["yes|y|yeah|yep|yup|sure|correct", *(normalise(each.yes) for each in TRANSLATED.values())])
_NO = "|".join(["no|n|nope|nah", *(normalise(each.no) for each in TRANSLATED.values())])
# "No idea" and "no problem" are no answers.
_YES_OR_NO = re.compile(
    rf"\W*(?:(?P<yes>{_YES})|{_NO})"
    r"(?:\s*(?:[,.!;-]|$)| (?=(?:it|i|that|still|not|thanks|please)\b)|(?:(?<=yes)|(?<=yep)|(?<=nope)|(?<=nah)) )"
)
_PLACES = {
    word: place
    for words in (RANKS, "1st 2nd 3rd 4th 5th 6th 7th 8th", "top")
    for place, word in enumerate(words.split())
}
_BY_PLACE = re.compile(
    rf"\b(?P<rank>{'|'.join(_PLACES)}) (?:one|option|choice|(?:on|in) (?:the|your) list)\b"
    r"|\b(?:option|choice|number) (?P<figure>[1-8])\b(?![-./]\d)"
)
# What follows these in a clause is what they do not want.
_REFUSED = re.compile(
    r"(?:\b(?:not|no|never|without|instead of|rather than|nicht|kein\w*|pas|niet)\b(?= \w)|n't\b).*?(?=[,.;!?]| but | so | - |$)"
)
# Of a row, "I don't like the boots" says which one it is.
_OTHER_ROW = re.compile(
    r"(?:\b(?:not|instead of|rather than|nicht|pas|niet)|n't(?= mean\b)|(?<=\bit is)n't|(?<=\bit was)n't)"
    r" (?=mean |(?:the|my|that|order|d(?:ie|as|e[nr]?)|l[ae]|het)\b|\S*\d).*?(?=[,.;!?]| but | - |$)"
)
_NOT_THAT_DAY = re.compile(r"(?i)(?:\b(?:not|except|(?<=day )but|instead of|nicht|pas)\b|n['’]t\b)[^,.;!?]*")
_COUNTS = frozenset(terms("one two three four five six seven eight nine ten"))
_TENS_AND_UNITS = re.compile(
    r"\b((?:twen|thir|for|fif|six|seven|eigh|nine)ty)[ -](one|two|three|four|five|six|seven|eight|nine)\b"
)
_BEYOND_US = re.compile(r"(?i)\b(?:hundred|thousand|million|grand)\b")  # so they are asked again
_UNITS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


def answers_in(text: str, question: Question, today: date, language: str) -> list[Passed]:
    """Several if it leaves a doubt. Free text is not read here."""
    step, locale = question.step, locale_of(language)
    if step.type == "yes_no":
        found = _YES_OR_NO.match(normalise(in_full(text[:200])))
        return [question.chosen(list(question.options)[not found["yes"]])] if found else []
    if question.options:
        return [question.chosen(label) for label in options_in(text, question)]
    if step.pattern:
        return [question.answered(each, each) for each in matches_of(step.pattern.pattern, text)]
    if step.type in DIRECTIONS:
        days = days_in(_NOT_THAT_DAY.sub(" ", in_full(text[:1000])), today, DIRECTIONS[step.type], language)
        return [question.answered(day.isoformat(), format_date(day, "full", locale)) for day in days]
    if step.currency:
        amounts = _numbers(text, CURRENCIES.get(step.currency, step.currency.lower()))
        return [
            question.answered(each, format_currency(each, step.currency, locale=locale)) for each in amounts
        ]
    numbers = _numbers(text, None) if step.type == "number" else []
    return [question.answered(each, format_decimal(each, locale=locale)) for each in numbers]


def options_in(text: str, question: Question) -> list[str]:
    """By a number or a code, which alone decides if there is one; or else by words that tell it from the others."""
    wanted = (_OTHER_ROW if question.step.choose_from else _REFUSED).sub(" ", normalise(text))
    own = {label: _telling(label) for label in question.options}
    if codes := _row_codes(wanted, question):
        return [
            label
            for label in own
            if any(set(terms(code)) <= set(terms(label)) or code in terms(label) for code in codes)
        ]
    counts = Counter(word for words in own.values() for word in words)
    joined = {f"{one}{next_}": (one, next_) for label in own for one, next_ in pairwise(terms(label))}
    said = {each for word in _telling(wanted[:2000]) for each in joined.get(word, [_respelt(word, counts)])}
    telling = {word for word in said if counts[word] < max(len(own), 2)}
    named = {label: words & telling for label, words in own.items() if words & telling}
    # A row's name is in ordinary words, which the rest of a message may have too.
    if question.step.choose_from:
        return [label for label, words in named.items() if len(words) == max(map(len, named.values()))]
    return [label for label, words in named.items() if not any(words < others for others in named.values())]


def option_by_place(text: str, question: Question) -> list[Passed]:
    """As in "I'll take the first option". Only a reply to the list can mean that."""
    found, labels = _BY_PLACE.search(_REFUSED.sub(" ", normalise(text[:300]))), list(question.options)
    if not found:
        return []
    place = int(found["figure"]) - 1 if found["figure"] else _PLACES[found["rank"]]
    return [question.chosen(label) for label in labels[place : place + 1]]


def unlisted_in(text: str, question: Question) -> str | None:
    """A number or a code that none of the rows has."""
    return next((code for code in _row_codes(text, question) if not options_in(f"#{code}", question)), None)


def _row_codes(text: str, question: Question) -> list[str]:
    """Those that are written as the rows' are. An error's code is none of them."""
    labels = normalise(" ".join(question.options)) if question.step.choose_from else ""
    prefixes = {"", *re.findall(r"\b([a-z]+)[-_]?\d", labels)} if re.search(r"\d", labels) else set()
    codes = (code.lstrip("#") for code in references_in(text))
    return [code for code in codes if re.split(r"[-_]?\d", code.lower())[0] in prefixes]


def is_marked(text: str, question: Question) -> bool:
    """Whether a figure in it is surely of the kind that is asked for. A bare one may be anything."""
    currency = question.step.currency
    sign = CURRENCIES.get(currency, currency.lower())
    return bool(currency) and any(each.unit == sign for each in read_claim(text).figures)


def _telling(text: str) -> set[str]:
    """Counts and lone letters are in any message."""
    return {word for word in terms(text) if word not in _COUNTS and len(word) > (2 if word.isdigit() else 1)}


def _respelt(word: str, known: Collection[str]) -> str:
    """A long word may have two letters swapped, or one too many or too few."""
    is_long = word not in known and word.isalpha() and len(word) > 5
    return next((each for each in known if is_long and len(each) > 5 and OSA.distance(word, each) == 1), word)


def _is_in_another_currency(text: str, sign: str) -> bool:
    """Of those that a figure's unit does not tell."""
    beside = re.findall(r"\d ?([^\W\d]{2,10})\b|\b([A-Z]{3}) ?\d|\b([A-Z]{1,2}\$)", text[:1000])
    ours = {code for code in list_currencies() if CURRENCIES.get(code, code.lower()) == sign}
    names = {word for each in beside for word in each if word} - ours - {f"{code[:2]}$" for code in ours}
    others = _currency_words() - {get_currency_name(code, 2, "en").split()[-1].lower() for code in ours}
    return any(each.endswith("$") or is_currency(each) or each.lower() in others for each in names)


@cache
def _currency_words() -> set[str]:
    return {
        "kr",
        "zł",
        *(get_currency_name(code, 2, "en").split()[-1].lower() for code in list_currencies()),
    } - {
        "dollars",
        "euros",
        "pounds",  # a figure's unit tells these
    }


def _numbers(text: str, currency: str | None) -> list[int | float]:
    """With the currency's sign, if any has it. An amount in another currency is no answer."""
    if _BEYOND_US.search(text) or (currency and _is_in_another_currency(text, currency)):
        return []
    text = re.sub(r"(?<![\d\w])\.(?=\d\d\b)", "0.", text)
    text = re.sub(r"(?i)\b(\d{1,3}(?:\.\d{1,3})?)k\b", lambda found: f"{float(found[1]) * 1000:.0f}", text)
    for code in references_in(text):
        text = text if code.isdecimal() else text.replace(code, " ")
    spelt = _TENS_AND_UNITS.sub(
        lambda words: str(int(read_claim(words[1]).figures[0].value) + _UNITS.index(words[2]) + 1),
        normalise(text[:1000]),
    )
    figures = read_claim(
        "about " + (re.sub(r"\bone\b", "1", spelt) if len(spelt.split()) < 4 else spelt)
    ).figures
    if currency:
        figures = tuple(each for each in figures if each.unit == currency) or tuple(
            each for each in figures if not each.unit
        )
    values = dict.fromkeys(each.value for each in figures if len(each.value) < 16)
    return [float(each) if "." in each else int(each) for each in values]
