"""Whether a message takes one of the choices that the last reply offered: by its title, or by its number."""

import re
from collections.abc import Sequence

from agent.answer.replies import BUILT_IN
from agent.context import Context
from agent.language.letters import body_of
from agent.plan.consent import Consent
from agent.profile import Profile
from agent.steps import Plan
from agent.tools.open_choice import OpenChoice
from stores.text import normalise

NONE_OF_THESE = "unknown"  # the reply that it gets
_FIGURES, _COUNTS = "1 2 3 4 5 6 7 8", "one two three four five six seven eight"
RANKS = "first second third fourth fifth sixth seventh eighth"
_NUMBERS = {
    word: number for words in (_FIGURES, _COUNTS, RANKS) for number, word in enumerate(words.split(), 1)
}
_NUMBER = re.compile(
    rf"(?:yes,? )?(?:the )?(?:(?:number|option|no|nr)\.? |#)?({'|'.join(_NUMBERS)})(?:st|nd|rd|th)?[.)]?(?: one)?"
    r"(?:,? (?:please|thanks|thank you))?[.!]?"
)


def chosen(context: Context, profile: Profile, consent: Consent) -> Plan | None:
    if not (choices := context.window.choices()):
        return None
    text, are_alone = _first_words(context), context.window.awaited() == "choice"
    said, number, agrees = _plain(text), _number(text), consent.read(text) if are_alone else None
    title = taken_choice(context, [each.title for each in choices])
    if title or agrees:  # a bare yes takes the likeliest, and the others stay on offer
        return Plan([OpenChoice(choice=next((each for each in choices if each.title == title), choices[0]))])
    refusals = [
        each.none_of_these for each in (*BUILT_IN.values(), profile.replies, *profile.translations.values())
    ]
    if are_alone and (
        number == len(choices) + 1 or agrees is False or said in ("none", *map(_plain, refusals))
    ):
        return Plan(talk=NONE_OF_THESE)
    return None


def taken_choice(context: Context, titles: Sequence[str]) -> str | None:
    text = _first_words(context)
    said, number = _plain(text), _number(text)
    taken = (
        title
        for place, title in enumerate(titles, 1)
        if number == place or said in (_plain(title), f"{place} {_plain(title)}")
    )
    return text.strip() if text.strip() in titles else next(taken, None)


def _first_words(context: Context) -> str:
    """In a mail, a name or a "Sent from my phone" may stand under them."""
    return body_of(context.text).partition("\n")[0] if context.window.by_mail else context.text


def _number(text: str) -> int:
    return _NUMBERS[found[1]] if (found := _NUMBER.fullmatch(normalise(text[:100]).strip())) else 0


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", normalise(text[:1000])))
