"""The arithmetic of ranking by words, and of joining two rankings."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

K1, B = 1.2, 0.75

Scores = dict[str, float]


def term_weights(words: Sequence[str], typical_length: float) -> Scores:
    """BM25's term-frequency half."""
    damping = K1 * (1 - B + B * len(words) / typical_length)
    return {term: count * (K1 + 1) / (count + damping) for term, count in Counter(words).items()}


def bm25(query: Collection[str], texts: Mapping[str, Sequence[str]]) -> Scores:
    """For a handful of texts, by their ids. Qdrant does this for the knowledge base."""
    typical_length = max(sum(map(len, texts.values())) / max(len(texts), 1), 1)
    weights = {id_: term_weights(words, typical_length) for id_, words in texts.items()}
    holders = Counter(term for each in weights.values() for term in each if term in query)
    rarity = {term: math.log(1 + (len(texts) - n + 0.5) / (n + 0.5)) for term, n in holders.items()}
    return {
        id_: sum(each.get(term, 0) * idf for term, idf in rarity.items()) for id_, each in weights.items()
    }


def rescale(scores: Scores) -> Scores:
    """Rescale to run from 0 to 1. Unlike ranks, this keeps how far the best stands out."""
    low, high = min(scores.values(), default=0), max(scores.values(), default=0)
    return {
        id_: (score - low) / (high - low) if high > low else float(high > 0) for id_, score in scores.items()
    }
