"""Whether two questions ask the same, by the embedder alone.

Their cosine is not enough: a military discount is as near to a senior discount as one for pensioners is. So each
word looks for its counterpart in the other question, and a telling word that finds none counts against them.
"""

import re
from dataclasses import dataclass

from agent.language.claims import read_claim
from stores.embeddings import Embedder
from stores.text import STOPWORDS, normalise, terms

LOST_WEIGHT, ADDED_WEIGHT, SWAP_WEIGHT = 0.5, 0.25, 0.5
TELLING = 0.24  # a word's gap, from which it changes what is asked
MOST_WORDS = 60


@dataclass(frozen=True)
class Likeness:
    cosine: float
    lost: float  # the widest gap of a word that only the written question has
    added: float  # and of one that only the customer's has

    @property
    def score(self) -> float:
        swapped = min(self.lost, self.added)
        return self.cosine - LOST_WEIGHT * self.lost - ADDED_WEIGHT * self.added - SWAP_WEIGHT * swapped


def plain(question: str) -> str:
    return " ".join(normalise(question).split()).strip("?!. ")


def compare(embedder: Embedder, asked: str, written: str) -> Likeness:
    cosine = float(embedder.embed_one(plain(asked)) @ embedder.embed_one(plain(written)))
    lost, added = (
        max(_gaps(embedder, *pair).values(), default=0) for pair in ((written, asked), (asked, written))
    )
    return Likeness(cosine, lost, added)


def telling_words(embedder: Embedder, question: str, other: str) -> list[str]:
    """The words that the question turns on, and that have no counterpart in the other text."""
    return [word for word, gap in _gaps(embedder, question, other).items() if gap >= TELLING]


def has_exact_parts_of(asked: str, written: str) -> bool:
    """To a model, ERR-4012 and ERR-4013 are all but the same."""
    theirs, ours = read_claim(asked), read_claim(written)
    return ours.codes <= theirs.codes and all(
        any(map(each.agrees_with, theirs.figures)) for each in ours.figures
    )


def _gaps(embedder: Embedder, question: str, other: str) -> dict[str, float]:
    """For each word that the other text lacks: its part in the question, times its distance from their nearest."""
    whole, held = embedder.embed_one(plain(question)), set(terms(other))
    theirs = [embedder.embed_one(word) for word in _words(other) if word.isascii()]
    gaps = {}
    for word in (each for each in _words(question) if not set(terms(each)) <= held):
        vector = embedder.embed_one(word)
        # To an English embedder, all words of another script look alike.
        nearest = max((float(vector @ each) for each in theirs if word.isascii()), default=0)
        gaps[word] = float(vector @ whole) * (1 - nearest)
    return gaps


def _words(text: str) -> list[str]:
    found = (word for word in re.findall(r"\w+", normalise(text)) if word not in STOPWORDS)
    pieces = (piece for word in found for piece in ([word] if word.isascii() else terms(word)))
    return list(dict.fromkeys(pieces))[:MOST_WORDS]
