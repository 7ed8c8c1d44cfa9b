"""Intent from examples: kernel ridge regression on sentence embeddings. It trains in a moment."""

from collections.abc import Mapping, Sequence

import numpy as np

from stores.embeddings import Embedder, Vectors

SHARPNESS = 3.0
RIDGE = 0.1


class Classifier:
    def __init__(self, embedder: Embedder, examples: Mapping[str, Sequence[str]]) -> None:
        self._embedder = embedder
        self._labels = list(examples)
        self._examples = embedder.embed([_plain(text) for texts in examples.values() for text in texts])
        targets = np.repeat(np.eye(len(examples)), [len(texts) for texts in examples.values()], axis=0)
        kernel = self._kernel(self._examples)
        self._label_of = np.repeat(self._labels, [len(texts) for texts in examples.values()])
        self._weights = np.linalg.solve(kernel + RIDGE * np.eye(len(kernel)), targets)

    def scores(self, text: str) -> dict[str, float]:
        """Near 1 for a close paraphrase of a label's examples. All are near 0 for text unlike any."""
        scores = self._kernel(self._embedder.embed_one(_plain(text))) @ self._weights
        return dict(zip(self._labels, scores.tolist(), strict=True))

    def best(self, text: str) -> tuple[str, float]:
        return max(self.scores(text).items(), key=lambda item: item[1])

    def nearness(self, text: str, labels: Sequence[str]) -> float:
        """The cosine to the closest example of these labels."""
        return float(
            np.max(self._examples[np.isin(self._label_of, labels)] @ self._embedder.embed_one(_plain(text)))
        )

    def _kernel(self, vectors: Vectors) -> Vectors:
        return np.exp(SHARPNESS * (vectors @ self._examples.T - 1))


def _plain(text: str) -> str:
    """People punctuate at random, and the embedding would take it for meaning."""
    return text.strip().rstrip("?!. ") or text
