"""The answers that code can read: an option that is named, a yes or a no, a date, an amount, or a pattern's match."""

import re
from collections import Counter
from datetime import date

from babel.dates import format_date
from babel.numbers import format_currency, format_decimal

from agent.actions.values import matches_of, references_in
from agent.labels import TRANSLATED
from agent.language.claims import read_claim
from agent.language.days import Direction, days_in, locale_of
from agent.language.quantities import CURRENCIES
from agent.procedures.runs import Passed
from agent.walking.questions import Question
from stores.text import normalise, terms

DIRECTIONS: dict[str, Direction] = {"past_date": -1, "date": 0, "future_date": 1}
_YES = "|".join(["yes|y|yeah|yep|yup|sure|correct", *(normalise(each.yes) for each in TRANSLATED.values())])
_NO = "|".join(["no|n|nope|nah", *(normalise(each.no) for each in TRANSLATED.values())])
# "No idea" and "no problem" are no answers.
_YES_OR_NO = re.compile(
    rf"\W*(?:(?P<yes>{_YES})|{_NO})(?:\s*(?:[,.!;-]|$)| (?=(?:it|its|i|that|still|not|thanks|please)\b))"
)
# What follows these in a clause is what they do not want.
_REFUSED = re.compile(
    r"(?:\b(?:not|no|never|without|instead of|rather than|nicht|kein\w*|pas|niet)\b(?= \w)|n't\b).*?(?=[,.;!?]| but | - |$)"
)
_COUNTS = frozenset(terms("one two three four five six seven eight nine ten"))
_TENS_AND_UNITS = re.compile(
    r"\b((?:twen|thir|for|fif|six|seven|eigh|nine)ty)[ -](one|two|three|four|five|six|seven|eight|nine)\b"
)
_UNITS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


def answers_in(text: str, question: Question, today: date, language: str) -> list[Passed]:
    """Several if it leaves a doubt. Free text is not read here."""
    step, locale = question.step, locale_of(language)
    if step.type == "yes_no":
        found = _YES_OR_NO.match(normalise(text[:200]))
        return [question.chosen(list(question.options)[not found["yes"]])] if found else []
    if question.options:
        return [question.chosen(label) for label in options_in(text, question)]
    if step.pattern:
        return [question.answered(each, each) for each in matches_of(step.pattern.pattern, text)]
    if step.type in DIRECTIONS:
        days = days_in(text, today, DIRECTIONS[step.type], language)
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
    wanted = _REFUSED.sub(" ", normalise(text))
    own = {label: _telling(label) for label in question.options}
    if question.step.choose_from and (codes := references_in(wanted)):
        said = [_telling(code) for code in codes]
        return [label for label, words in own.items() if any(each and each <= words for each in said)]
    counts = Counter(word for words in own.values() for word in words)
    telling = {word for word in _telling(wanted) if counts[word] < max(len(own), 2)}
    named = {label: words & telling for label, words in own.items() if words & telling}
    return [label for label, words in named.items() if not any(words < others for others in named.values())]


def unlisted_in(text: str, question: Question) -> str | None:
    """A number or a code that none of the rows has."""
    codes = references_in(text) if question.step.choose_from else []
    return next((code for code in codes if not options_in(code, question)), None)


def is_marked(text: str, question: Question) -> bool:
    """Whether a figure in it is surely of the kind that is asked for. A bare one may be anything."""
    currency = question.step.currency
    sign = CURRENCIES.get(currency, currency.lower())
    return bool(currency) and any(each.unit == sign for each in read_claim(text).figures)


def _telling(text: str) -> set[str]:
    """Counts and lone letters are in any message."""
    return {word for word in terms(text) if word not in _COUNTS and len(word) > (2 if word.isdigit() else 1)}


def _numbers(text: str, currency: str | None) -> list[int | float]:
    """With the currency's sign, if any has it. An amount in another currency is no answer."""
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
