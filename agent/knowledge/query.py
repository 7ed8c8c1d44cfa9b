"""What to search for: the message, and as much of the conversation as it leans on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from agent.knowledge.vocabulary import Vocabulary
from stores.embeddings import Embedder, Vectors
from stores.errors import IndexUnavailable
from stores.text import normalise, terms

HISTORY_WEIGHT = 0.2  # of the previous question; the one before it counts half
MAX_TERMS = 200
# These two rules only shift weights between words. Without a model, nothing else can see a pronoun.
_REFERS_BACK = re.compile(
    r"\b(?:it|its|that|this|they|them|their|those|these|one|ones|also|too|else|instead|same)\b"
    r"|(?<!\bis )(?<!\bare )\bthere\b(?! is| are|'s)"
    r"|^\W*(?:and|but|so|or|what about|how about)\b"
)
_ASKS_A_PRICE = re.compile(r"\bhow much (?:is|are|for)\b|\b(?:costs?|prices?|pricing)\b")


@dataclass(frozen=True)
class Query:
    vector: Vectors | None  # None while a hosted embedder is down
    weights: dict[str, float]


def refers_back(text: str) -> bool:
    return bool(_REFERS_BACK.search(normalise(text))) or not terms(text)


def keywords(question: str) -> list[str]:
    """Customers ask how much it is or what it costs, and the table that says so is headed "Price"."""
    return terms(f"price cost {question}" if _ASKS_A_PRICE.search(normalise(question)) else question)


def build_query(
    embedder: Embedder, vocabulary: Vocabulary, text: str, earlier: Sequence[tuple[str, str]]
) -> Query:
    """Earlier questions weigh little, so a change of subject wins; more when the message points at them."""
    weights = dict.fromkeys(keywords(text)[:MAX_TERMS], 1.0)
    for character in [term for term in weights if len(term) == 1 and not term.isascii()][:3]:
        weights |= dict.fromkeys(vocabulary.pairs_with(character), 0.5)
    length, leaned_on = len(set(terms(text))), _leaned_on(text, earlier)
    for question, weight in leaned_on:
        words = set(terms(question)[:MAX_TERMS])
        share = min(1.0, (length + 1) / (len(words) + 1)) ** 0.5  # a long one must not drown it
        weights = dict.fromkeys(words, weight * share) | weights
    try:
        vector = embedder.embed_one(text)
        for question, weight in leaned_on:
            vector = vector + weight * embedder.embed_one(question)
    except IndexUnavailable:
        return Query(None, weights)
    return Query(vector / np.linalg.norm(vector), weights)


def _leaned_on(text: str, earlier: Sequence[tuple[str, str]]) -> list[tuple[str, float]]:
    """The last two questions. In a run of short follow-ups, the one that began it holds their subject."""
    questions = [content for role, content in reversed(earlier) if role == "user"]
    weight = HISTORY_WEIGHT * ((4 if _is_fragment(text) else 2) if refers_back(text) else 1)
    opener = next((question for question in questions if not _is_fragment(question)), None)
    if opener and _is_fragment(text) and opener != questions[0]:
        return [(opener, weight), (questions[0], weight / 2)]
    return list(zip(questions, (weight, weight / 2), strict=False))


def _is_fragment(text: str) -> bool:
    return refers_back(text) and len(set(terms(text))) <= 2
