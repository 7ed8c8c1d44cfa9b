"""Which action, procedure, or look-up with parameters, a message may be asking for, by its likeness to their examples."""

from dataclasses import dataclass, replace

from agent.endpoints import Lookup, Offer
from agent.language.claims import read_claim
from agent.profile import Profile
from stores.errors import IndexUnavailable
from stores.index import Index
from stores.text import inquires, is_question

# Cosines to the nearest example:
POSSIBLE = 0.3  # worth a model's opinion
CLOSE = 0.8
SAME = 0.93
LONGEST_LIST = 4


@dataclass(frozen=True)
class Candidate:
    offer: Offer
    likeness: float
    is_close: bool  # enough when there is no model to ask
    is_sure: bool  # no model need be asked


@dataclass(frozen=True)
class Shortlist:
    index: Index
    profile: Profile

    def candidates(self, text: str, *, is_an_order: bool, by_the_gate: str = "") -> list[Candidate]:
        """Best first. "How do I cancel an order?" has none: a question must be an order too, or name a thing.

        `by_the_gate` is the procedure that the gate takes the text for.
        """
        text = text[:2000]
        # A number draws a message away from the gate's examples, so the gate misses these look-ups.
        offers = [
            each
            for each in self.profile.offers
            if not isinstance(each, Lookup) or (each.properties and read_claim(text).has_exact_parts)
        ]
        is_named = bool(by_the_gate) and not inquires(text)
        try:
            found = [self._candidate(each, text, is_an_order or is_named) for each in offers]
        except IndexUnavailable:
            return []
        if named := [each for each in found if each and is_named and each.offer.name == by_the_gate]:
            return [replace(named[0], is_close=True, is_sure=True)]
        ranked = sorted(filter(None, found), key=lambda each: each.likeness, reverse=True)[:LONGEST_LIST]
        return ranked if ranked and (is_an_order or ranked[0].likeness >= POSSIBLE) else []

    def _candidate(self, offer: Offer, text: str, is_an_order: bool) -> Candidate | None:
        embed, claim = self.index.embedder().embed_one, read_claim(text)
        likeness, nearest = max(
            (float(embed(_subject(example)) @ embed(_subject(text))), example)
            for example in [*offer.examples, offer.description]
        )
        is_like_an_example = likeness >= SAME and is_question(nearest) == is_question(text)
        if is_question(text) and not (is_an_order or claim.has_exact_parts or is_like_an_example):
            return None
        is_close = likeness >= CLOSE and claim.negated == read_claim(nearest).negated
        return Candidate(offer, likeness, is_close, is_close and (is_an_order or is_like_an_example))


def _subject(text: str) -> str:
    """An order's number would fill much of the embedding."""
    return " ".join(word for word in text.split() if not any(map(str.isdigit, word))).rstrip("?!. ") or text
