"""A label from examples: kernel ridge regression on embeddings and on wording. It trains in a moment."""

import re
import tomllib
import zlib
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from stores.embeddings import Embedder, Vectors
from stores.text import CJK, normalise

SHARPNESS = 3.0
RIDGE = 0.1
OPENING_WORDS = 3
WORDING_DIMENSIONS = 4096


class Classifier:
    def __init__(
        self,
        embedder: Embedder,
        examples: Mapping[str, Sequence[str]],
        *,
        wording: float = 0,
        opening: float = 0,
    ) -> None:
        """An embedding is about a text's subject. `wording` is the share of its literal words, which show a "not",
        and `opening` that of its first words, which tell an order from a question. At 1, the embedder is not called.
        """
        self._embedder = embedder
        self._shares = wording, opening
        self._labels = list(examples)
        counts = [len(texts) for texts in examples.values()]
        self._label_of = np.repeat(self._labels, counts)
        texts = [text for group in examples.values() for text in group]
        vectors = self._vectors(texts, lambda some: embedder.embed_examples(some))
        likeness = vectors @ vectors.T
        self._by_feature = np.ascontiguousarray(vectors.T)  # a text has few, and rows are quick to pick
        kernel = np.exp(SHARPNESS * (likeness - 1)) + RIDGE * np.eye(len(texts))
        self._weights = np.linalg.solve(kernel, np.repeat(np.eye(len(examples)), counts, axis=0))

    def scores(self, text: str) -> dict[str, float]:
        """Near 1 for a close paraphrase of a label's examples. All are near 0 for text unlike any."""
        scores = np.exp(SHARPNESS * (self._likeness(text) - 1)) @ self._weights
        return dict(zip(self._labels, scores.tolist(), strict=True))

    def best(self, text: str) -> tuple[str, float]:
        return max(self.scores(text).items(), key=lambda item: item[1])

    def nearness(self, text: str, labels: Sequence[str]) -> float:
        """The cosine to the closest example of these labels."""
        return float(np.max(self._likeness(text)[np.isin(self._label_of, labels)]))

    def _likeness(self, text: str) -> Vectors:
        [vector] = self._vectors([text], lambda texts: np.array(list(map(self._embedder.embed_one, texts))))
        return np.asarray(vector[said := np.flatnonzero(vector)] @ self._by_feature[said])

    def _vectors(self, texts: Sequence[str], embed: Callable[[Sequence[str]], Vectors]) -> Vectors:
        """The views of each text side by side, so that a dot product is their weighted likeness."""
        wording, opening = self._shares
        views: list[tuple[float, Callable[[], Vectors]]] = [
            (1 - wording - opening, lambda: embed([_plain(text) for text in texts])),
            (opening, lambda: embed(list(map(_opening, texts)))),
            (wording, lambda: np.array([_wording_vector(text) for text in texts])),
        ]
        return np.hstack([share**0.5 * view() for share, view in views if share > 0])


@lru_cache(maxsize=8)  # three files, and two embedders while the index is rebuilt
def trained_on(examples: Path, embedder: Embedder, wording: float = 0) -> Classifier:
    """`examples` is a TOML file with a list of texts for each label."""
    return Classifier(embedder, tomllib.loads(examples.read_text("utf-8")), wording=wording)


def views_of(text: str) -> tuple[str, str]:
    """What is embedded of it."""
    return _plain(text), _opening(text)


def _plain(text: str) -> str:
    """People punctuate at random, and the embedding would take it for meaning."""
    return text.strip().rstrip("?!. ") or text


def _opening(text: str) -> str:
    return " ".join(_plain(text).split()[:OPENING_WORDS])


def _wording_vector(text: str) -> Vectors:
    """Words, pairs of words, and the first word again: it tells an order from a question."""
    words = re.findall(rf"[{CJK}]|[^\W{CJK}]+(?:'\w+)?", normalise(text[:2000]))
    vector = np.zeros(WORDING_DIMENSIONS, np.float32)
    for feature in (*words, *map(" ".join, pairwise(["^", *words, "$"]))):
        vector[zlib.crc32(feature.encode(errors="replace")) % WORDING_DIMENSIONS] = 1
    vector /= np.linalg.norm(vector)
    return vector
