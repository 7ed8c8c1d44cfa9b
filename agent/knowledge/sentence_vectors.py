"""The vectors of the documents' sentences. They are the costliest step of a search, and most are wanted again.

Each is kept at eight bits a number, whether it was made ahead or just now, so a search finds the same either way.
"""

import hashlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from stores.embeddings import Embedder, Vectors

MOST_KEPT = 20_000
LONGEST = 400  # characters
KEY_BYTES = 8


def sentence_vectors(embedder: Embedder, texts: Sequence[str]) -> Vectors:
    kept, by_key = _kept(embedder), {_key(text): text for text in texts}
    found = {key: vector for key in by_key if (vector := kept.get(key)) is not None}
    new = [key for key in by_key if key not in found]
    found.update(zip(new, _embedded(embedder, [by_key[key] for key in new]), strict=True))
    _keep(embedder, found)
    numbers = np.frombuffer(b"".join(found[_key(text)] for text in texts), np.int8)
    vectors = numbers.reshape(len(texts), embedder.dimensions).astype(np.float32)
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1), np.float32)


def packed(embedder: Embedder, texts: Sequence[str]) -> bytes:
    """For storing. One at a time, which leaves the other cores to customers."""
    return b"".join(_key(text) + _embedded(embedder, [text])[0] for text in dict.fromkeys(texts))


def unpack(embedder: Embedder, pack: bytes) -> None:
    size = KEY_BYTES + embedder.dimensions
    records = (pack[start : start + size] for start in range(0, len(pack), size))
    _keep(embedder, {each[:KEY_BYTES]: each[KEY_BYTES:] for each in records})


def _embedded(embedder: Embedder, texts: Sequence[str]) -> list[bytes]:
    vectors = embedder.embed_passages([text[:LONGEST] for text in texts])
    return [np.rint(each * (127 / (np.abs(each).max() or 1))).astype(np.int8).tobytes() for each in vectors]


def _key(text: str) -> bytes:
    return hashlib.blake2b(text[:LONGEST].encode(errors="replace"), digest_size=KEY_BYTES).digest()


def _keep(embedder: Embedder, vectors: dict[bytes, bytes]) -> None:
    if len(kept := _kept(embedder)) > MOST_KEPT:
        kept.clear()
    kept.update(vectors)


@lru_cache(maxsize=2)
def _kept(embedder: Embedder) -> dict[bytes, bytes]:
    return {}
