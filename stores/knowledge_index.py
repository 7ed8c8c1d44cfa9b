"""Chunks in Qdrant: a dense and a BM25 vector each. Their text stays in SQL."""

import re
import zlib
from collections.abc import Collection, Mapping, Sequence

from qdrant_client import models

from stores.embeddings import Embedder, Vectors
from stores.qdrant import Qdrant, owned_by
from stores.scoring import Scores, term_weights
from stores.tables import Chunk
from stores.text import terms

BM25 = "bm25"
TYPICAL_TERMS = 90
_MARKUP = re.compile(r"\]\([^()\s]*\)|[\[\]]|\*\*")

Query = Vectors | Mapping[str, float]  # by meaning, or by weighted terms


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
            for chunk, text, dense in zip(chunks, texts, self._embedder.embed_passages(texts), strict=True)
        ]
        with self._qdrant.client() as client:
            client.upsert(self._collection, points)

    def prune(self, document_id: str, keep: Sequence[str]) -> None:
        """Remove the document's other points: older versions, and what an interrupted job left."""
        others = owned_by("document_id", document_id)
        others.must_not = [models.HasIdCondition(has_id=list(keep))] if keep else None
        self._qdrant.delete(self._collection, others)

    def search(self, queries: Sequence[Query], limit: int, only: models.Filter | None = None) -> list[Scores]:
        """The best chunks for each query."""
        requests = [
            models.QueryRequest(query=_sparse(query), using=BM25, limit=limit, filter=only)
            if isinstance(query, Mapping)
            else models.QueryRequest(query=query.tolist(), limit=limit, filter=only)
            for query in queries
        ]
        with self._qdrant.client() as client:
            replies = client.query_batch_points(self._collection, requests)
        return [{str(point.id): point.score for point in reply.points} for reply in replies]


def among_chunks(ids: Collection[str]) -> models.Filter:
    return models.Filter(must=[models.HasIdCondition(has_id=list(ids))])


def among_documents(shown: list[str], hidden: list[str]) -> models.Filter | None:
    """Points carry no audience, so that a change of one is a change in SQL alone."""
    if not hidden:
        return None
    if 4 * len(hidden) < len(shown):  # this looks at every point, so it is quicker only if few are hidden
        return models.Filter(
            must_not=[models.FieldCondition(key="document_id", match=models.MatchAny(any=hidden))]
        )
    ids = shown or ["none"]  # an empty list is not read alike by every version of Qdrant
    return models.Filter(must=[models.FieldCondition(key="document_id", match=models.MatchAny(any=ids))])


def searchable(title: str, section: str, text: str) -> str:
    """A chunk often makes sense only under its headings."""
    return "\n".join(filter(None, [title, section, wording_of(text)]))


def wording_of(markdown: str) -> str:
    """Where a text's links lead says nothing of it."""
    return _MARKUP.sub("", markdown)


def _sparse(weights: Mapping[str, float]) -> models.SparseVector:
    by_id = {zlib.crc32(term.encode()): weight for term, weight in weights.items()}
    return models.SparseVector(indices=list(by_id), values=list(by_id.values()))
