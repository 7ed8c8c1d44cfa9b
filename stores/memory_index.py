"""Memories in Mem0, on Qdrant. Mem0 stores and searches; it infers nothing."""

from collections.abc import Collection
from types import SimpleNamespace
from typing import Any

import numpy as np
from mem0 import Memory as Mem0
from mem0.vector_stores.qdrant import Qdrant as Mem0Qdrant

from stores.embeddings import Embedder
from stores.qdrant import Qdrant
from stores.tables import Memory


class _KeyedStore(Mem0Qdrant):  # type: ignore[misc]
    """Mem0's store with SQL's ids in place of random ones, so that adding twice adds once."""

    def __init__(self, client: Any, collection: str) -> None:
        self.client = client
        self.collection_name = collection
        self._has_bm25_slot = False

    def insert(self, vectors: list[Any], payloads: list[dict[str, Any]], ids: list[str]) -> None:
        # Qdrant's log keeps what was deleted, so the text is never sent. Mem0 wants some `data`.
        ids = [payload["memory_id"] for payload in payloads]
        super().insert(
            vectors, [{"user_id": each["user_id"], "data": each["memory_id"]} for each in payloads], ids
        )

    def search(self, query: str, vectors: list[float], top_k: int, filters: dict[str, Any]) -> list[Any]:
        """SQL knows which few points a customer has. Fetching those beats filtering everyone's."""
        points = self.client.retrieve(self.collection_name, filters["memory_id"]["in"], with_vectors=True)
        wanted = np.asarray(vectors, dtype=np.float32)
        return [
            SimpleNamespace(id=point.id, payload=point.payload, score=float(np.dot(point.vector, wanted)))
            for point in points
            if point.payload["user_id"] == filters["user_id"]
        ]


class _BareMem0(Mem0):  # type: ignore[misc]
    """Mem0 without a model, and without its history, which would keep deleted text."""

    def __init__(self, store: _KeyedStore, embedder: Embedder) -> None:
        self.vector_store = store
        self.embedding_model = SimpleNamespace(embed=lambda text, *_, **__: embedder.embed_one(text).tolist())
        self.db = SimpleNamespace(add_history=lambda *_, **__: None)
        self.config = SimpleNamespace(llm=SimpleNamespace(config={}))
        self.llm = self.reranker = self._entity_store = None
        self.api_version = "v1.1"


class MemoryIndex:
    def __init__(self, qdrant: Qdrant, collection: str, embedder: Embedder) -> None:
        self._qdrant = qdrant
        self._collection = collection
        qdrant.create(collection, embedder.dimensions, owner="user_id", tenants=True)
        with qdrant.client() as client:
            self._mem0 = _BareMem0(_KeyedStore(client, collection), embedder)

    def mirror(self, memory: Memory) -> None:
        """Hold the memory if it is current, and otherwise not."""
        with self._qdrant.client():
            if memory.status == "current":
                ids = {"user_id": memory.customer_id, "metadata": {"memory_id": memory.id}}
                self._mem0.add(memory.text, infer=False, **ids)
            else:
                self._mem0.vector_store.delete(memory.id)

    def similarities(self, customer_id: str, query: str, among: Collection[str]) -> dict[str, float]:
        """The cosine between the query and each of this customer's memories."""
        filters = {"user_id": customer_id, "memory_id": {"in": list(among)}}
        with self._qdrant.client():
            found = self._mem0.search(query, filters=filters, top_k=len(among), threshold=0)
        return {hit["id"]: hit["score"] for hit in found["results"]}
