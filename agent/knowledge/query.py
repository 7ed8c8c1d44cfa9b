"""An ask as the index takes it: a vector, and weighted terms."""

import re
from dataclasses import dataclass

import numpy as np

from agent.knowledge.asks import Ask
from agent.knowledge.vocabulary import Vocabulary
from stores.embeddings import Embedder, Vectors
from stores.errors import IndexUnavailable
from stores.text import terms

MAX_TERMS = 200
# Japanese writes its grammar in hiragana. A particle's several pairs would outweigh a word's one.
HIRAGANA_WEIGHT = 0.3
_HIRAGANA = re.compile("[\u3041-\u309f]")


@dataclass(frozen=True)
class Query:
    text: str
    weights: dict[str, float]
    vector: Vectors | None = None  # None if the embedder is down, or does not know the script
    subject: Vectors | None = None


def mended(embedder: Embedder, vocabulary: Vocabulary, ask: Ask) -> Ask:
    """As it may have been meant, in the documents' spelling."""

    def spelt(text: str) -> str:
        """A word that the embedder knows in one piece is a real word."""
        return vocabulary.corrected(text, lambda word: embedder.count_tokens(word) == 1)

    return Ask(spelt(ask.text), tuple((spelt(other), weight) for other, weight in ask.leans_on), ask.subject)


def build_query(embedder: Embedder, vocabulary: Vocabulary, ask: Ask) -> Query:
    text, leans_on = ask.text, ask.leans_on
    weights = {term: HIRAGANA_WEIGHT ** len(_HIRAGANA.findall(term)) for term in terms(text)[:MAX_TERMS]}
    length = len(weights)
    for character in [term for term in weights if len(term) == 1 and not term.isascii()][:3]:
        weights |= dict.fromkeys(vocabulary.pairs_with(character), 0.5)
    for other, weight in leans_on:
        words = set(terms(other)[:MAX_TERMS])
        share = min(1.0, (length + 1) / (len(words) + 1)) ** 0.5  # a long one must not drown it
        weights = dict.fromkeys(words, weight * share) | weights
    try:
        if not embedder.reads(text):
            return Query(text, weights)
        vector = embedder.embed_one(text) + sum(
            weight * embedder.embed_one(other) for other, weight in leans_on
        )
        subject = embedder.embed_one(ask.subject) if ask.subject else None
    except IndexUnavailable:
        return Query(text, weights)
    return Query(text, weights, vector / np.linalg.norm(vector), subject)
