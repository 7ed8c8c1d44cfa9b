"""A label from examples: kernel ridge regression on embeddings and on wording. It trains in a moment."""

import re
import tomllib
import zlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from stores.embeddings import Embedder, Vectors
from stores.text import CJK, normalise

SHARPNESS = 3.0
RIDGE = 0.1
WORDING_DIMENSIONS = 4096


class Classifier:
    def __init__(
        self, embedder: Embedder, examples: Mapping[str, Sequence[str]], *, wording: float = 0
    ) -> None:
        """`wording` is the weight of the literal words against the embedding, which is blind to "not" and
        to word order. At 1, the embedder is never called.
        """
        self._embedder = embedder
        self._wording = wording
        self._labels = list(examples)
        counts = [len(texts) for texts in examples.values()]
        self._label_of = np.repeat(self._labels, counts)
        texts = [text for group in examples.values() for text in group]
        self._embeddings = embedder.embed([_plain(text) for text in texts]) if wording < 1 else None
        self._words = np.array([_wording_vector(text) for text in texts]) if wording else None
        likeness = sum(
            share * (vectors @ vectors.T)
            for share, vectors in ((1 - wording, self._embeddings), (wording, self._words))
            if vectors is not None
        )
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
        likeness = np.zeros(len(self._label_of), np.float32)
        if self._embeddings is not None:
            likeness += (1 - self._wording) * (self._embeddings @ self._embedder.embed_one(_plain(text)))
        if self._words is not None:
            vector = _wording_vector(text)
            said = np.flatnonzero(vector)
            likeness += self._wording * (self._words[:, said] @ vector[said])
        return likeness


@lru_cache(maxsize=8)  # four files, and two embedders while the index is rebuilt
def trained_on(examples: Path, embedder: Embedder, wording: float = 0) -> Classifier:
    """`examples` is a TOML file with a list of texts for each label."""
    return Classifier(embedder, tomllib.loads(examples.read_text("utf-8")), wording=wording)


def _plain(text: str) -> str:
    """People punctuate at random, and the embedding would take it for meaning."""
    return text.strip().rstrip("?!. ") or text


def _wording_vector(text: str) -> Vectors:
    """Words, pairs of words, and the first word again: it tells an order from a question."""
    words = re.findall(rf"[{CJK}]|[^\W{CJK}]+(?:'\w+)?", normalise(text[:2000]))
    vector = np.zeros(WORDING_DIMENSIONS, np.float32)
    for feature in (*words, *map(" ".join, pairwise(["^", *words, "$"]))):
        vector[zlib.crc32(feature.encode(errors="replace")) % WORDING_DIMENSIONS] = 1
    vector /= np.linalg.norm(vector)
    return vector
