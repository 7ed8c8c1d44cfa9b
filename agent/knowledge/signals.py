"""What can be told of a place in a few milliseconds, and the one score that is made of it."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np

from agent.knowledge.candidates import Hit, by_place
from agent.knowledge.query import Query
from agent.knowledge.sentence_vectors import sentence_vectors
from agent.knowledge.vocabulary import Vocabulary
from stores.embeddings import Embedder, Vectors
from stores.errors import IndexUnavailable
from stores.knowledge_index import searchable, wording_of
from stores.text import count_words, sentences, terms

WEIGHTS_FILE = Path(__file__).with_name("weights.toml")
WEIGHTS: dict[str, dict[str, float]] = tomllib.loads(WEIGHTS_FILE.read_text("utf-8"))
REREAD, SENTENCES = 6, 8  # places whose best chunk is embedded sentence by sentence, and how many of those
_CODE = re.compile(r"\b[a-z]{1,10}[-_]?\d{3,}[a-z]?\b")

Signals = dict[str, float]


def chances(signals: Sequence[Signals], weights: dict[str, float] | None = None) -> list[float]:
    """For each place, the chance that it is the one that answers. What is left of 1 is the chance that none does."""
    if not signals:
        return []
    weights = weights or WEIGHTS["meaning" if "cosine" in signals[0] else "words_alone"]
    odds = np.exp([sum(weight * each[name] for name, weight in weights.items()) for each in signals])
    return list((odds / (1 + odds.sum())).tolist())


def signals_of(embedder: Embedder, vocabulary: Vocabulary, query: Query, hits: list[Hit]) -> list[Signals]:
    """For each of `by_place(hits)`."""
    asked = {term: weight * vocabulary.rarity(term) for term, weight in query.weights.items()}
    codes, places = _codes(query.text), by_place(hits)

    def share(held: Iterable[str]) -> float:
        return sum(asked[term] for term in asked.keys() & held) / (sum(asked.values()) or 1)

    def named(title: str) -> float:
        rarities = {term: vocabulary.rarity(term) for term in _terms(title)}
        return sum(rarities[term] for term in rarities.keys() & asked) / (sum(rarities.values()) or 1)

    pages: dict[str, list[Hit]] = {}
    for hit in hits:
        pages.setdefault(hit.document_id, []).append(hit)
    found, seen = [], set[str]()
    for own in places:
        best, page = own[0], pages[own[0].document_id]
        whole = _searchable(best.title, best.section, best.place_text)
        found.append(
            {
                "bias": 1,
                "words": max(hit.words for hit in own),
                "page_words": max(hit.words for hit in page),
                "covered": share(_terms(whole)),
                "in_no_page": 1 - share(term for term in asked if term in vocabulary),
                "title_named": named(best.title),
                "codes": len(codes & _codes(whole)) / len(codes) if codes else 0,
                "links": _share_of_links(best.place_text),
                "page_repeated": float(best.document_id in seen),
            }
        )
        seen.add(best.document_id)
    if query.vector is not None:
        nearest, on_subject = (
            max(each) for each in zip(*((hit.cosine, hit.subject) for hit in hits), strict=True)
        )
        gains = _sentence_gains(embedder, query.vector, [own[0] for own in places[:REREAD]])
        for number, (signals, own) in enumerate(zip(found, places, strict=True)):
            signals["cosine"] = max(hit.cosine for hit in own)
            signals["behind_the_best"] = nearest - signals["cosine"]
            signals["off_subject"] = on_subject - max(hit.subject for hit in own)
            signals["best_sentence"] = gains[number] if number < len(gains) else 0
    return found


def opening_sentences(chunk: str) -> list[str]:
    return sentences(wording_of(chunk))[:SENTENCES]


def _sentence_gains(embedder: Embedder, vector: Vectors, hits: Sequence[Hit]) -> list[float]:
    """A chunk's embedding blurs the one sentence that answers. This is by how much that one is nearer."""
    with suppress(IndexUnavailable):
        texts = [opening_sentences(hit.text) for hit in hits]
        cosines = iter(sentence_vectors(embedder, [each for own in texts for each in own]) @ vector)
        return [
            max([0, *(float(next(cosines)) - hit.cosine for _ in own)])
            for hit, own in zip(hits, texts, strict=True)
        ]
    return []


@lru_cache(maxsize=4096)
def _terms(text: str) -> frozenset[str]:
    return frozenset(terms(text))


_searchable = lru_cache(maxsize=1024)(searchable)


def _share_of_links(text: str) -> float:
    return min(1, 6 * links / (count_words(text) or 1)) if (links := text.count("](")) else 0


def _codes(text: str) -> set[str]:
    return {re.sub("[-_]", "", code) for code in _CODE.findall(text.lower())}
