"""Gathering texts that say much the same, for reports."""

from collections.abc import Sequence

import numpy as np

from stores.embeddings import Embedder

ALIKE = 0.6


def group(embedder: Embedder, texts: Sequence[str]) -> list[list[int]]:
    """Places in `texts`: the largest group first, and each led by its most central member."""
    if not texts:
        return []
    vectors = np.array([embedder.embed_one(text) for text in texts])
    near, left = vectors @ vectors.T >= ALIKE, np.ones(len(texts), dtype=bool)
    neighbours, groups = near.sum(axis=1), []
    while left.any():
        centre = int(np.argmax(neighbours * left))
        members = np.flatnonzero(near[centre] & left)
        groups.append([centre, *(int(place) for place in members if place != centre)])
        left[members] = False
        neighbours -= near[:, members].sum(axis=1)
    return groups
