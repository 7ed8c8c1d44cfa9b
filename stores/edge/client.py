"""A folder of collections, with the methods and the argument names of `QdrantClient`."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from filelock import FileLock, Timeout
from qdrant_client.http import models

from stores.edge.collection import Collection, build, remove, tidy
from stores.edge.translation import from_hits, from_record, to_filter, to_point, to_query
from stores.edge.upgrade import upgrade_local_mode
from stores.errors import IndexLost, IndexUnavailable, SetupError

# Edge has no error class of its own. A damaged file may make it panic, and that class cannot be imported.
ENGINE_FAILURES = ("Exception", "PanicException", "JSONDecodeError")


class EdgeClient:
    def __init__(self, folder: Path) -> None:
        self._folder = folder / "edge"
        self._folder.mkdir(parents=True, exist_ok=True)
        self._open: dict[str, Collection] = {}
        self._turn = threading.RLock()  # costs nothing, since Edge holds the GIL anyway
        self._claim = FileLock(folder / ".lock", thread_local=False)
        try:
            self._claim.acquire(blocking=False)
        except Timeout as error:
            raise SetupError(f"Another Frontdesk is using {folder}; stop it first.") from error
        with self._engine():
            tidy(self._folder)
            upgrade_local_mode(folder, self._folder)

    def get_collections(self) -> models.CollectionsResponse:
        with self._engine():
            names = sorted(each.name for each in self._folder.iterdir() if each.is_dir() and not each.suffix)
        return models.CollectionsResponse(collections=[models.CollectionDescription(name=n) for n in names])

    def collection_exists(self, collection_name: str) -> bool:
        with self._engine():
            return (self._folder / collection_name).exists()

    def create_collection(
        self,
        collection_name: str,
        vectors_config: models.VectorParams,
        sparse_vectors_config: Mapping[str, models.SparseVectorParams] | None = None,
        **_for_a_cluster: int,
    ) -> None:
        """Dense vectors are compared by cosine, and sparse ones weighted by IDF."""
        with self._engine():
            if not self.collection_exists(collection_name):
                build(self._folder / collection_name, vectors_config.size, list(sparse_vectors_config or ()))

    def create_payload_index(
        self, collection_name: str, field_name: str, field_schema: models.KeywordIndexParams
    ) -> None:
        with self._collection(collection_name) as collection:
            collection.index(field_name)

    def delete_collection(self, collection_name: str) -> None:
        with self._engine():
            if collection := self._open.pop(collection_name, None):
                collection.shard.close()
            if self.collection_exists(collection_name):
                remove(self._folder / collection_name)

    def upsert(self, collection_name: str, points: Sequence[models.PointStruct]) -> None:
        with self._collection(collection_name) as collection:
            collection.upsert([to_point(point) for point in points])

    def delete(self, collection_name: str, points_selector: models.PointIdsList) -> None:
        with self._collection(collection_name) as collection:
            collection.delete([str(id_) for id_ in points_selector.points])

    def retrieve(self, collection_name: str, ids: Sequence[str], with_payload: bool) -> list[models.Record]:
        with self._collection(collection_name) as collection:
            return [from_record(each) for each in collection.shard.retrieve(list(ids), with_payload, False)]

    def scroll(
        self,
        collection_name: str,
        limit: int,
        scroll_filter: models.Filter | None = None,
        with_vectors: bool = False,
    ) -> tuple[list[models.Record], None]:
        """The first page only."""
        with self._collection(collection_name) as collection:
            records = collection.records(to_filter(scroll_filter) if scroll_filter else None, whole=True)
            return [from_record(each, with_vector=with_vectors) for each in islice(records, limit)], None

    def count(self, collection_name: str) -> models.CountResult:
        with self._collection(collection_name) as collection:
            return models.CountResult(count=collection.count())

    def query_points(
        self, collection_name: str, query: list[float], query_filter: models.Filter | None, limit: int
    ) -> models.QueryResponse:
        request = models.QueryRequest(query=query, filter=query_filter, limit=limit, with_payload=True)
        return self.query_batch_points(collection_name, [request])[0]

    def query_batch_points(
        self, collection_name: str, requests: Sequence[models.QueryRequest]
    ) -> list[models.QueryResponse]:
        with self._collection(collection_name) as collection:
            return [from_hits(collection.shard.query(to_query(request))) for request in requests]

    def close(self) -> None:
        with self._turn:
            while self._open:
                self._open.popitem()[1].shard.close()
            self._claim.release()

    @contextmanager
    def _collection(self, name: str) -> Iterator[Collection]:
        with self._engine():
            if not self.collection_exists(name):
                raise IndexLost
            if name not in self._open:
                self._open[name] = Collection(self._folder / name)
            yield self._open[name]

    @contextmanager
    def _engine(self) -> Iterator[None]:
        with self._turn:
            if not self._claim.is_locked:
                raise IndexUnavailable("The index has been closed.")
            try:
                yield
            except OSError as error:
                raise IndexUnavailable(f"The index's files cannot be used ({error.strerror}).") from error
            except BaseException as error:
                if type(error).__name__ not in ENGINE_FAILURES:
                    raise
                raise IndexUnavailable(f"Qdrant Edge failed ({error}); try `frontdesk reindex`.") from error
