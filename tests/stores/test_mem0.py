"""Each thing that we override in Mem0, beside what Mem0 does without it. If that changes, drop the override."""

from contextlib import closing

import pytest
from mem0.configs.base import MemoryConfig
from mem0.vector_stores.qdrant import Qdrant as StockStore
from pydantic import ValidationError
from qdrant_client import QdrantClient

from services.settings import DEFAULT_EMBEDDING_MODEL
from services.wiring import load_embedder
from stores.memory_index import PROVIDER, MemoryIndex, build_mem0
from stores.qdrant import Qdrant
from stores.tables import Memory, new_id

TEXT = "My dog is called Biscuit"


@pytest.fixture
def embedder():
    return load_embedder(DEFAULT_EMBEDDING_MODEL)


def memory(text, customer_id="alice"):
    return Memory(id=new_id(), customer_id=customer_id, text=text, status="current")


def test_stock_mem0_still_needs_each_override(embedder):
    for refused in (
        {"embedder": {"provider": PROVIDER, "config": {}}},
        {"vector_store": {"config": {"client": object()}}},
    ):
        with pytest.raises(ValidationError):
            MemoryConfig(**refused)
    client = QdrantClient(":memory:")
    mem0 = build_mem0(client, "stock", embedder)
    assert not client.collection_exists("stock")

    del mem0.db.add_history
    mem0.vector_store = store = StockStore("stock", embedder.dimensions, client)
    assert store._has_bm25_slot  # for which it would download a model
    store._bm25_encoder = False
    ours = new_id()
    [added] = mem0.add(TEXT, user_id="alice", metadata={"memory_id": ours}, infer=False)["results"]
    assert added["id"] != ours and store.get(added["id"]).payload["data"] == TEXT
    mem0.delete(added["id"])
    assert TEXT in str(mem0.history(added["id"]))


def test_mem0s_own_filtered_query_searches_and_it_keeps_no_text(embedder, qdrant_front):
    with closing(Qdrant(qdrant_front.url)) as qdrant:
        index = MemoryIndex(qdrant, "memories", embedder)
        dog, ended, others = memory(TEXT), memory("My dog is Rex"), memory("I have a dog", "bob")
        for each in (dog, dog, ended, others):
            index.mirror(each)
        cosine = float(embedder.embed_one(TEXT) @ embedder.embed_one("dog"))
        assert index.similarities("alice", "dog", {dog.id, others.id}) == {
            dog.id: pytest.approx(cosine, 1e-4)
        }
        _, path, query = qdrant_front.calls[-1]
        assert path.endswith("/points/query")
        assert query["filter"] == {"must": [{"key": "user_id", "match": {"value": "alice"}}]}
        assert qdrant.count("memories") == 3 and "Biscuit" not in str(qdrant_front.calls)
        assert index._mem0.db.connection.execute("SELECT * FROM history").fetchall() == []
