"""Text as unit vectors, on one scale whichever model makes them: about 0 for unrelated texts, and 1 for the same."""

import hashlib
import os
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from stores.example_vectors import ExampleVectors

Vectors = NDArray[np.float32]
PROBES: dict[str, Any] = tomllib.loads(Path(__file__).with_name("probes.toml").read_text("utf-8"))
UNRELATED = 0.1  # the mean cosine of unrelated texts, at most
RELATED = 0.4
_side_by_side = ThreadPoolExecutor(min(os.cpu_count() or 1, 8))


class Encoder(Protocol):
    """An embedding model, local or hosted, and what it wants in front of a query and of a passage."""

    query_prefix: str
    passage_prefix: str

    def encode(self, texts: Sequence[str]) -> Vectors: ...

    def count_tokens(self, text: str) -> int: ...


class Embedder:
    def __init__(self, encoder: Encoder, *, is_raw: bool = False, folder: Path | None = None) -> None:
        """A raw one gives the model's own vectors, for an index that was built of those. `folder` is the model's."""
        self._folder = folder
        self._encoder = encoder
        self._is_raw = is_raw
        self.count_tokens = encoder.count_tokens
        # The classifier, the cache and both searches all embed the same message.
        self._recent: Callable[[str], Vectors] = lru_cache(maxsize=4096)(lambda text: self.embed([text])[0])
        self._begun: dict[str, Future[Vectors]] = {}

    @cached_property
    def dimensions(self) -> int:
        return len(self.embed_one("dimensions"))

    @cached_property
    def embed_examples(self) -> ExampleVectors:
        """As `embed`, for a classifier's examples, and never for a customer's words."""
        # The file is named for what the model makes of a text, so that it fits no other.
        name = hashlib.sha256(np.round(self.embed_one("dimensions"), 2).tobytes()).hexdigest()[:12]
        return ExampleVectors(self.embed, self._folder / f"examples-{name}.npz" if self._folder else None)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """For what customers say, and whatever is compared with that as an equal."""
        return self._scaled([self._encoder.query_prefix + text for text in texts])

    def embed_one(self, text: str) -> Vectors:
        if (begun := self._begun.get(text := text[:2000])) and not begun.cancel():
            return begun.result()
        return self._recent(text)

    def prepare(self, texts: Sequence[str]) -> None:
        """Begins on what `embed_one` will be asked for, and does not wait."""
        for text in dict.fromkeys(each[:2000] for each in texts):
            self._begun[text] = begun = _side_by_side.submit(self._recent, text)
            begun.add_done_callback(partial(self._begun.pop, text))

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        return self._scaled([self._encoder.passage_prefix + text for text in texts])

    def reads(self, text: str) -> bool:
        """To a model that does not know a script, all text in it looks alike."""
        letters = (each for each in text[:500] if each.isalpha())
        scripts = Counter(unicodedata.name(letter, "").partition(" ")[0] for letter in letters)
        unrelated = PROBES["scripts"].get(max(scripts, key=scripts.__getitem__, default=""))
        return unrelated is None or self._cosine(*unrelated) < RELATED

    def is_multilingual(self) -> bool:
        return all(self._cosine(*pair) >= RELATED for pair in PROBES["translations"])

    def _cosine(self, one: str, other: str) -> float:
        return float(self.embed_one(one) @ self.embed_one(other))

    def _scaled(self, texts: Sequence[str]) -> Vectors:
        return _unit(self._encoder.encode(texts) - self._centre) if texts else np.zeros((0, 1), np.float32)

    @cached_property
    def _centre(self) -> Vectors:
        """Some models crowd all texts into one corner, where even unrelated ones have a cosine of 0.8. This is
        as much of that corner's direction as must be taken from each vector to spread them out.
        """
        if self._is_raw:
            return np.zeros(1, np.float32)
        prefixes = self._encoder.query_prefix, self._encoder.passage_prefix
        vectors = self._encoder.encode([prefixes[n % 2] + text for n, text in enumerate(PROBES["unrelated"])])
        pairs = np.triu_indices(len(vectors), 1)
        for share in np.linspace(0, 1, 101, dtype=np.float32):
            spread = _unit(vectors - (centre := share * vectors.mean(axis=0)))
            if (spread @ spread.T)[pairs].mean() <= UNRELATED:
                break
        return np.asarray(centre, np.float32)


def _unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), np.float32)
