"""What to search for: the message, and as much of the conversation as it leans on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stores.embeddings import Embedder, Vectors
from stores.text import is_question, normalise, sentences, shorten, terms

HISTORY_WEIGHT = 0.2  # of the previous question; the one before it counts half
MAX_TERMS = 200
_REFERS_BACK = re.compile(
    r"\b(?:it|its|that|this|they|them|their|those|these|one|ones|also|too|else|instead|same)\b"
    r"|(?<!\bis )(?<!\bare )\bthere\b(?! is| are|'s)"
    r"|^\W*(?:and|but|so|or|what about|how about)\b"
)
_ASKS_A_PRICE = re.compile(r"\bhow much (?:is|are|for)\b|\b(?:costs?|prices?|pricing)\b")


@dataclass(frozen=True)
class Query:
    vector: Vectors
    weights: dict[str, float]


def refers_back(text: str) -> bool:
    return bool(_REFERS_BACK.search(normalise(text))) or not terms(text)


def keywords(question: str) -> list[str]:
    """Customers ask how much it is or what it costs, and the table that says so is headed "Price"."""
    return terms(f"price cost {question}" if _ASKS_A_PRICE.search(normalise(question)) else question)


def build_query(embedder: Embedder, text: str, earlier: Sequence[tuple[str, str]]) -> Query:
    """Earlier questions weigh little, so a change of subject wins; more when the message points at them."""
    vector, weights = embedder.embed_one(text), dict.fromkeys(keywords(text)[:MAX_TERMS], 1.0)
    length = len(set(terms(text)))
    weight = HISTORY_WEIGHT * ((4 if length <= 2 else 2) if refers_back(text) else 1)
    questions = [content for role, content in earlier if role == "user"]
    for question in reversed(questions[-2:]):
        vector = vector + weight * embedder.embed_one(question)
        words = set(terms(question)[:MAX_TERMS])
        share = min(1.0, (length + 1) / (len(words) + 1)) ** 0.5  # a long one must not drown it
        weights = dict.fromkeys(words, weight * share) | weights
        weight /= 2
    return Query(vector / np.linalg.norm(vector), weights)


def rewritten(text: str, earlier: Sequence[tuple[str, str]], leads: Sequence[str]) -> str | None:
    """Other words for a search that found little, without a model: what it points at, or its bare question."""
    questions = [content for role, content in earlier if role == "user" and terms(content)]
    if leads:
        return leads[0]
    # With a subject of its own, it would only find the answer to the earlier question again.
    if questions and refers_back(text) and len(terms(text)) <= 1:
        return f"{shorten(questions[-1], 300)} {text}"
    asked = " ".join([sentence for sentence in sentences(text) if is_question(sentence)][:2]) or text
    bare = " ".join(word for word in re.findall(r"[\w'-]+", asked[:2000]) if terms(word))
    return bare if bare and bare != text else None
