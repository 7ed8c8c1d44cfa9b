"""Chunks in Qdrant: a dense and a BM25 vector each. Their text stays in SQL."""

import zlib
from collections.abc import Mapping, Sequence

from qdrant_client import models

from stores.embeddings import Embedder, Vectors
from stores.qdrant import Qdrant, owned_by
from stores.scoring import Scores, term_weights
from stores.tables import Chunk
from stores.text import terms

BM25 = "bm25"
TYPICAL_TERMS = 90


class KnowledgeIndex:
    def __init__(self, qdrant: Qdrant, collection: str, embedder: Embedder) -> None:
        self._qdrant = qdrant
        self._collection = collection
        self._embedder = embedder
        qdrant.create(collection, embedder.dimensions, owner="document_id", sparse=BM25)

    def add(self, chunks: Sequence[Chunk]) -> None:
        """Index the chunks that are not there yet. An id follows from its text, so none is embedded twice."""
        for start in range(0, len(chunks), 64):
            batch = chunks[start : start + 64]
            with self._qdrant.client() as client:
                ids = [chunk.id for chunk in batch]
                present = {point.id for point in client.retrieve(self._collection, ids, with_payload=False)}
            if missing := [chunk for chunk in batch if chunk.id not in present]:
                self._upsert(missing)

    def _upsert(self, chunks: Sequence[Chunk]) -> None:
        texts = [searchable(chunk.title, chunk.section, chunk.text) for chunk in chunks]
        points = [
            models.PointStruct(
                id=chunk.id,
                vector={"": dense.tolist(), BM25: _sparse(term_weights(terms(text), TYPICAL_TERMS))},
                payload={"document_id": chunk.document_id},
            )
            for chunk, text, dense in zip(chunks, texts, self._embedder.embed(texts), strict=True)
        ]
        with self._qdrant.client() as client:
            client.upsert(self._collection, points)

    def prune(self, document_id: str, keep: Sequence[str]) -> None:
        """Remove the document's other points: older versions, and what an interrupted job left."""
        others = owned_by("document_id", document_id)
        others.must_not = [models.HasIdCondition(has_id=list(keep))] if keep else None
        with self._qdrant.client() as client:
            client.delete(self._collection, others)

    def search(
        self, vector: Vectors | None, weights: Mapping[str, float], limit: int
    ) -> tuple[Scores, Scores]:
        """The best chunks by meaning, if there is a vector, and the best by words."""
        requests = [models.QueryRequest(query=_sparse(weights), using=BM25, limit=limit)]
        if vector is not None:
            requests.append(models.QueryRequest(query=vector.tolist(), limit=limit))
        with self._qdrant.client() as client:
            replies = client.query_batch_points(self._collection, requests)
        by_words, *by_meaning = ({str(point.id): point.score for point in reply.points} for reply in replies)
        return by_meaning[0] if by_meaning else {}, by_words


def searchable(title: str, section: str, text: str) -> str:
    """A chunk often makes sense only under its headings."""
    return "\n".join(filter(None, [title, section, text]))


def _sparse(weights: Mapping[str, float]) -> models.SparseVector:
    by_id = {zlib.crc32(term.encode()): weight for term, weight in weights.items()}
    return models.SparseVector(indices=list(by_id), values=list(by_id.values()))
