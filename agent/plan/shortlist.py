"""Which action, or look-up with parameters, a message may be asking for, by its likeness to their examples."""

from dataclasses import dataclass

from agent.endpoints import Action, Endpoint, Lookup, Offer
from agent.language.claims import read_claim
from agent.profile import Profile
from stores.errors import IndexUnavailable
from stores.index import Index
from stores.text import is_question

# Cosines to the nearest example:
POSSIBLE = 0.3  # worth a model's opinion
CLOSE = 0.8
SAME = 0.93
LONGEST_LIST = 4


@dataclass(frozen=True)
class Candidate:
    endpoint: Endpoint
    likeness: float
    is_close: bool  # enough when there is no model to ask
    is_sure: bool  # no model need be asked


@dataclass(frozen=True)
class Shortlist:
    index: Index
    profile: Profile

    def candidates(self, text: str, *, is_an_order: bool) -> list[Candidate]:
        """Best first. "How do I cancel an order?" has none: a question must be an order too, or name a thing."""
        text = text[:2000]
        # A number draws a message away from the gate's examples, so the gate misses these look-ups.
        lookups = [
            each
            for each in self.profile.offers
            if isinstance(each, Lookup) and each.properties and read_claim(text).has_exact_parts
        ]
        actions = [each for each in self.profile.offers if isinstance(each, Action)]
        try:
            found = [self._candidate(each, text, is_an_order) for each in (*actions, *lookups)]
        except IndexUnavailable:
            return []
        ranked = sorted(filter(None, found), key=lambda each: each.likeness, reverse=True)[:LONGEST_LIST]
        return ranked if ranked and (is_an_order or ranked[0].likeness >= POSSIBLE) else []

    def _candidate(self, endpoint: Endpoint, text: str, is_an_order: bool) -> Candidate | None:
        claim, (likeness, nearest) = read_claim(text), nearest_example(self.index, endpoint, text)
        is_like_an_example = likeness >= SAME and is_question(nearest) == is_question(text)
        if is_question(text) and not (is_an_order or claim.has_exact_parts or is_like_an_example):
            return None
        is_close = likeness >= CLOSE and claim.negated == read_claim(nearest).negated
        return Candidate(endpoint, likeness, is_close, is_close and (is_an_order or is_like_an_example))


def nearest_example(index: Index, offer: Offer, text: str) -> tuple[float, str]:
    """With its cosine."""
    embed = index.embedder().embed_one
    examples = [*offer.examples, offer.description]
    return max((float(embed(_subject(example)) @ embed(_subject(text))), example) for example in examples)


def _subject(text: str) -> str:
    """An order's number would fill much of the embedding."""
    return " ".join(word for word in text.split() if not any(map(str.isdigit, word))).rstrip("?!. ") or text
