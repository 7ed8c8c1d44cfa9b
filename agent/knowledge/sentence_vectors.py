"""The vectors of the documents' sentences. They are the costliest step of a search, and most are wanted again."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from stores.embeddings import Embedder, Vectors

MOST_KEPT = 10_000
LONGEST = 400  # characters


def sentence_vectors(embedder: Embedder, texts: Sequence[str]) -> Vectors:
    kept, texts = _kept(embedder), [text[:LONGEST] for text in texts]
    found = {text: vector for text in texts if (vector := kept.get(text)) is not None}
    new = list(set(texts) - found.keys())
    found.update(zip(new, embedder.embed_passages(new), strict=True))
    if len(kept) > MOST_KEPT:
        kept.clear()
    kept.update(found)
    return np.array([found[text] for text in texts], np.float32).reshape(len(texts), embedder.dimensions)


@lru_cache(maxsize=2)
def _kept(embedder: Embedder) -> dict[str, Vectors]:
    return {}
