"""Qdrant: a server through qdrant-client, or Qdrant Edge in this process. Callers cannot tell which."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from qdrant_client import QdrantClient, models
from qdrant_client.common.client_exceptions import QdrantException
from qdrant_client.http.exceptions import ApiException

from stores.edge.client import EdgeClient
from stores.errors import IndexLost, IndexUnavailable

Client = QdrantClient | EdgeClient
BATCH = 500


class Qdrant:
    def __init__(
        self, where: Path | str, *, api_key: str | None = None, shards: int = 1, replicas: int = 1
    ) -> None:
        self._shards, self._replicas = shards, replicas
        self._client: Client = EdgeClient(where) if isinstance(where, Path) else _server(where, api_key)

    @contextmanager
    def client(self) -> Iterator[Client]:
        try:
            yield self._client
        except (ApiException, QdrantException) as error:
            cause = getattr(error, "status_code", None) or type(getattr(error, "source", error)).__name__
            if cause == 404:
                raise IndexLost from error
            raise IndexUnavailable(f"Qdrant did not answer ({cause}).") from error

    def create(
        self, name: str, dimensions: int, *, owner: str, sparse: str | None = None, tenants: bool = False
    ) -> None:
        """Create a collection unless it exists. `owner` is the payload key that points are filtered by."""
        with self.client() as client:
            try:
                if not client.collection_exists(name):
                    idf = models.SparseVectorParams(modifier=models.Modifier.IDF)
                    client.create_collection(
                        name,
                        vectors_config=models.VectorParams(size=dimensions, distance=models.Distance.COSINE),
                        sparse_vectors_config={sparse: idf} if sparse else None,
                        shard_number=self._shards,
                        replication_factor=self._replicas,
                        write_consistency_factor=(self._replicas + 1) // 2,  # so that one node may be down
                    )
            except ApiException:
                if not client.collection_exists(name):  # or else another process was quicker
                    raise
            schema = models.KeywordIndexParams(type=models.KeywordIndexType.KEYWORD, is_tenant=tenants)
            client.create_payload_index(name, owner, schema)

    def collections(self, prefix: str) -> list[str]:
        with self.client() as client:
            return [
                each.name for each in client.get_collections().collections if each.name.startswith(prefix)
            ]

    def count(self, name: str) -> int:
        with self.client() as client:
            return client.count(name).count

    def delete(self, name: str, among: models.Filter) -> None:
        """Qdrant only marks a point as deleted: its vector would stay on disk, and its words count for BM25.

        So it is blanked first. It keeps its payload, by which a repeat finds it if this is cut off.
        """
        with self.client() as client:
            while points := client.scroll(name, scroll_filter=among, limit=BATCH, with_vectors=True)[0]:
                client.upsert(name, [_blank(point) for point in points])
                client.delete(name, models.PointIdsList(points=[point.id for point in points]))

    def drop(self, name: str) -> None:
        with self.client() as client:
            client.delete_collection(name)

    def close(self) -> None:
        with self.client() as client:
            client.close()


def _server(url: str, api_key: str | None) -> QdrantClient:
    usual_port = 443 if url.lower().startswith("https:") else 6333  # for a URL that names none
    return QdrantClient(url=url, port=usual_port, api_key=api_key, timeout=10, check_compatibility=False)


def _blank(point: models.Record) -> models.PointStruct:
    dense: Any = point.vector[""] if isinstance(point.vector, dict) else point.vector
    return models.PointStruct(id=point.id, vector={"": [0.0] * len(dense)}, payload=point.payload)


def owned_by(owner: str, value: str) -> models.Filter:
    return models.Filter(must=[models.FieldCondition(key=owner, match=models.MatchValue(value=value))])
