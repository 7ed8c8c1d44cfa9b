"""Whether a message takes one of the choices that the last reply offered: by its title, or by its number."""

import re

from agent.answer.replies import BUILT_IN
from agent.context import Context
from agent.language.letters import body_of
from agent.plan.consent import Consent
from agent.profile import Profile
from agent.steps import Plan
from agent.tools.open_choice import OpenChoice
from stores.text import normalise

NONE_OF_THESE = "unknown"  # the reply that it gets
_NUMBERS = {
    word: number
    for number, words in enumerate(("1 one first", "2 two second", "3 three third", "4 four fourth"), 1)
    for word in words.split()
}
_NUMBER = re.compile(
    rf"(?:yes,? )?(?:the )?(?:(?:number|option|no|nr)\.? |#)?({'|'.join(_NUMBERS)})(?:st|nd|rd|th)?[.)]?(?: one)?"
    r"(?:,? (?:please|thanks|thank you))?[.!]?"
)


def chosen(context: Context, profile: Profile, consent: Consent) -> Plan | None:
    if not (choices := context.window.choices()):
        return None
    # In a mail, a name or a "Sent from my phone" may stand under it.
    text = body_of(context.text).partition("\n")[0] if context.window.by_mail else context.text
    said, are_alone = _plain(text), context.window.awaited() == "choice"
    number = _NUMBERS[found[1]] if (found := _NUMBER.fullmatch(normalise(text[:100]).strip())) else 0
    agrees = consent.read(text) if are_alone else None
    taken = [each for each in choices if each.title == text.strip()] or [
        each
        for place, each in enumerate(choices, 1)
        if number == place or said in (_plain(each.title), f"{place} {_plain(each.title)}")
    ]
    if taken or agrees:  # a bare yes takes the likeliest, and the others stay on offer
        return Plan([OpenChoice(choice=(taken or choices)[0])])
    refusals = [
        each.none_of_these for each in (*BUILT_IN.values(), profile.replies, *profile.translations.values())
    ]
    if are_alone and (
        number == len(choices) + 1 or agrees is False or said in ("none", *map(_plain, refusals))
    ):
        return Plan(talk=NONE_OF_THESE)
    return None


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", normalise(text[:1000])))
