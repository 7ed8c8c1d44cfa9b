"""Which procedure a message may be asking for. Code is sure only of a close wording; a model may vouch for the rest."""

import re
from dataclasses import dataclass

from rapidfuzz.distance import OSA

from agent.answer.vote import Voter
from agent.context import Context
from agent.language.claims import read_claim
from agent.plan.gate import PROCEDURE, Gate, Intent
from agent.plan.reading import Reading
from agent.plan.shortlist import CLOSE, nearest_example
from agent.procedures.definition import Procedure
from agent.profile import Profile
from stores.errors import IndexUnavailable
from stores.text import inquires, is_question, terms

# Cosines to the nearest example:
POSSIBLE = 0.4  # worth a model's vote
LIKE = 0.65  # enough with no model, if it has a word of the procedure's own too
_ASKS_US_TO = re.compile(r"(?i)(?:^(?:\w+\W+)?|[,.!] )(?:can|could|would|will) (?:you|u)\b")
# "Can I return the boots?" is about their own thing. With an "if", it is about the rules.
_ASKS_LEAVE = re.compile(
    r"(?i)(?!.*\b(?:if|after|when|without|even|once|still)\b).*\b(?:can|could|may) i \w+ (?:the|my|this|these)\b"
)
FIRM = 1.0  # the log-odds that a question needs, since it may only want to know
UNDENIED = -2.0  # those that a request needs, if it is in the procedure's own words


@dataclass(frozen=True)
class Wish:
    procedure: Procedure
    likeness: float
    is_worded_alike: bool
    is_close: bool  # enough when there is no model to ask
    is_sure: bool  # no model need be asked


@dataclass(frozen=True)
class Wishes:
    gate: Gate
    profile: Profile

    def likeliest(self, reading: Reading) -> Wish | None:
        parts = [(reading.text, reading.whole), *reading.parts.items()]
        try:
            found = [self._wish(each, *part) for each in self.profile.procedures for part in parts]
        except IndexUnavailable:
            return None
        return max(filter(None, found), key=lambda wish: (wish.is_sure, wish.likeness), default=None)

    def _wish(self, procedure: Procedure, text: str, intent: Intent) -> Wish | None:
        likeness, _ = nearest_example(self.gate.shortlist.index, procedure, text[:2000])
        label = PROCEDURE + procedure.name
        is_worded_alike = _has_one_of(self._own_words(procedure), text) and read_claim(text).negated <= any(
            read_claim(each).negated for each in procedure.examples
        )
        if likeness < (CLOSE if inquires(text) else 0 if is_worded_alike else POSSIBLE):
            return None
        is_sure = intent.name == label and (is_worded_alike or likeness >= CLOSE)
        is_close = is_worded_alike and (likeness >= LIKE or intent.may_be(label))
        return Wish(procedure, likeness, is_worded_alike, is_sure or is_close, is_sure)

    def _own_words(self, procedure: Procedure) -> set[str]:
        """Such as "return", and not "order", which other things that are offered have too."""
        others = [each.examples for each in self.profile.offers if each != procedure]
        shared = " ".join(text for texts in (*others, *self.profile.examples.values()) for text in texts)
        named = set(terms(f"{procedure.name.replace('_', ' ')} {procedure.description}"))
        return named.intersection(terms(" ".join(procedure.examples))).difference(terms(shared))


def _has_one_of(words: set[str], text: str) -> bool:
    """A long word may have two letters swapped, or one too many or too few."""
    return any(OSA.distance(said, word) <= (len(word) > 5) for said in terms(text[:2000]) for word in words)


async def is_wished(context: Context, reading: Reading, wish: Wish, voter: Voter | None) -> bool:
    if wish.is_sure or voter is None:
        return wish.is_close
    odds = await voter.on_request(context, reading.text, wish.procedure.description, wish.procedure.examples)
    if odds is None:
        return wish.is_close
    text = reading.text[:1000]
    if is_question(text) and not (_ASKS_US_TO.search(text) or _ASKS_LEAVE.match(text)):
        return odds > FIRM
    return odds > (UNDENIED if wish.is_worded_alike else 0)
