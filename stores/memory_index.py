"""Memories in Mem0, on Qdrant. Mem0 stores and searches; it infers nothing."""

from collections.abc import Collection
from typing import Any

from mem0 import Memory as Mem0
from mem0.configs.base import MemoryConfig
from mem0.embeddings.base import EmbeddingBase
from mem0.llms.base import LLMBase
from mem0.utils.factory import EmbedderFactory, LlmFactory, VectorStoreFactory
from mem0.vector_stores.qdrant import Qdrant as Mem0Qdrant
from qdrant_client import models

from stores.embeddings import Embedder
from stores.qdrant import Client, Qdrant
from stores.tables import Memory

PROVIDER = "frontdesk"
NOT_YET_REMOVED = 100  # room in a search for memories that have ended, and whose job has still to run


class KeyedStore(Mem0Qdrant):  # type: ignore[misc]
    def create_col(self, *_: object) -> None:
        """The collection is made by us. Mem0's has no shards or tenant index, and downloads a BM25 model."""

    def insert(self, vectors: list[Any], payloads: list[dict[str, Any]], ids: list[str]) -> None:
        """SQL's ids replace random ones, so that adding twice adds once.

        The text is left out, since Qdrant's files keep deleted payloads. Mem0 hides a hit that has no `data`.
        """
        bare = [{"user_id": payload["user_id"], "data": "in SQL"} for payload in payloads]
        super().insert(vectors, bare, [payload["memory_id"] for payload in payloads])


class SharedEmbedder(EmbeddingBase):  # type: ignore[misc]
    """The model that is already loaded. Mem0's own providers would each load another."""

    def embed(self, text: str, memory_action: str | None = None) -> Any:
        return self.config.model.embed_one(text).tolist()


class NoModel(LLMBase):  # type: ignore[misc]
    def generate_response(self, *_: object, **__: object) -> None:
        raise NotImplementedError("Mem0's inference can only add, so the worker decides what is remembered.")


VectorStoreFactory.provider_to_class[PROVIDER] = f"{__name__}.KeyedStore"
EmbedderFactory.provider_to_class[PROVIDER] = f"{__name__}.SharedEmbedder"
LlmFactory.register_provider(PROVIDER, f"{__name__}.NoModel")


def build_mem0(client: Client, collection: str, embedder: Embedder) -> Mem0:
    store = {"collection_name": collection, "embedding_model_dims": embedder.dimensions}
    config = MemoryConfig(
        vector_store={"provider": "qdrant", "config": store},
        embedder={"config": {"model": embedder}},
        history_db_path=":memory:",
    )
    # Its validation knows only the built-in providers, and only qdrant-client's own class.
    config.vector_store.provider = config.embedder.provider = config.llm.provider = PROVIDER
    config.vector_store.config.client = client
    mem0 = Mem0(config)
    mem0.db.add_history = lambda *_, **__: None  # history has no switch, and would keep deleted text
    return mem0


class MemoryIndex:
    def __init__(self, qdrant: Qdrant, collection: str, embedder: Embedder) -> None:
        self._qdrant = qdrant
        self._collection = collection
        qdrant.create(collection, embedder.dimensions, owner="user_id", tenants=True)
        with qdrant.client() as client:
            self._mem0 = build_mem0(client, collection, embedder)

    def mirror(self, memory: Memory) -> None:
        """Hold the memory if it is current, and otherwise not."""
        if memory.status != "current":
            self._qdrant.delete(
                self._collection, models.Filter(must=[models.HasIdCondition(has_id=[memory.id])])
            )
            return
        with self._qdrant.client():
            self._mem0.add(
                memory.text, infer=False, user_id=memory.customer_id, metadata={"memory_id": memory.id}
            )

    def similarities(self, customer_id: str, query: str, among: Collection[str]) -> dict[str, float]:
        """The cosine between the query and each of this customer's memories, unless it is negative."""
        wanted, found = set(among), self.nearest(customer_id, query, len(among) + NOT_YET_REMOVED)
        return {id_: cosine for id_, cosine in found.items() if id_ in wanted}

    def nearest(self, customer_id: str, query: str, limit: int) -> dict[str, float]:
        with self._qdrant.client():
            found = self._mem0.search(query, filters={"user_id": customer_id}, top_k=limit, threshold=0)
        return {hit["id"]: hit["score"] for hit in found["results"]}
