"""Telling the part of a sentence that asserts something from the politeness before it."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path

from agent.language.claims import read_claim
from agent.language.classifier import Classifier
from stores.embeddings import Embedder
from stores.errors import IndexUnavailable
from stores.text import terms

EXAMPLES: dict[str, list[str]] = tomllib.loads(Path(__file__).with_name("examples.toml").read_text("utf-8"))
COURTESY, ASSENT, ADMISSION, QUESTION, STATEMENT = EXAMPLES
WORDING = 0.4
LIKELY, LEAD = 0.33, 0.12  # the least score of a manner, and its least lead over STATEMENT
# A courtesy goes out unchecked, so it may bring in only so many words that neither we nor the customer used.
MOST_NEW_WORDS = {COURTESY: 1, ASSENT: 0, ADMISSION: 4, QUESTION: 8}
_KNOWN = frozenset(term for manner in MOST_NEW_WORDS for text in EXAMPLES[manner] for term in terms(text))
_CLAUSE_END = re.compile(r"(?:[,;:]|\s[-–—])\s+(?:(?:but|and|so)\s+)?|\s(?:but|because)\s")


def split_manner(embedder: Embedder, sentence: str, message: str) -> tuple[set[str], str]:
    """The manners of the opening clauses that assert nothing, and what is left after them."""
    manners, rest = set[str](), sentence
    while rest:
        end = _CLAUSE_END.search(rest)
        clause, after = (rest[: end.start()], rest[end.end() :]) if end else (rest, "")
        manner = _manner_of(embedder, clause, message)
        if manner == STATEMENT or (manner == QUESTION and not sentence.endswith(("?", "？"))):
            break
        manners, rest = manners | {manner}, after
    return manners, rest


def _manner_of(embedder: Embedder, clause: str, message: str) -> str:
    try:
        scores = trained(embedder, WORDING).scores(clause)
    except IndexUnavailable:
        scores = trained(embedder, 1).scores(clause)
    manner = max(scores, key=scores.__getitem__)
    if scores[manner] < max(LIKELY, scores[STATEMENT] + LEAD):
        return STATEMENT
    if manner != ADMISSION and read_claim(clause).has_exact_parts:
        return STATEMENT
    new_words = set(terms(clause)) - _KNOWN - set(terms(message))
    return manner if len(new_words) <= MOST_NEW_WORDS[manner] else STATEMENT


@lru_cache(maxsize=4)
def trained(embedder: Embedder, wording: float) -> Classifier:
    return Classifier(embedder, EXAMPLES, wording=wording)
