"""Qdrant's REST API in front of its real engine, Qdrant Edge, so that several processes can share it."""

import tempfile
import threading
from pathlib import Path

from pydantic_core import to_jsonable_python
from qdrant_client import models

from stores.edge.client import EdgeClient
from tests.support.http import StandIn

DONE = {"operation_id": 0, "status": "completed"}


class QdrantFront(StandIn):
    def __init__(self, api_key=None):
        self._folder = tempfile.TemporaryDirectory()
        self.client = EdgeClient(Path(self._folder.name))
        self.api_key = api_key
        self.calls = []
        self.refuse = lambda method, path: False
        self._lock = threading.Lock()

    def __exit__(self, *_):
        self.stop()
        self.client.close()
        self._folder.cleanup()

    def handle(self, exchange):
        path = exchange.path.partition("?")[0]
        self.calls.append((exchange.command, path, exchange.json()))
        if exchange.headers.get("api-key") != self.api_key:
            return exchange.answer({"status": {"error": "Invalid api-key"}}, 401)
        if self.refuse(exchange.command, path):
            return exchange.answer({"status": {"error": "Unavailable"}}, 503)
        _, _, name, action = [*path.split("/", 3), "", ""][:4]
        with self._lock:
            if action not in ("", "exists") and not self.client.collection_exists(name):
                return exchange.answer({"status": {"error": "Not found"}}, 404)
            if (exchange.command, action) == ("PUT", "") and self.client.collection_exists(name):
                return exchange.answer({"status": {"error": "Already exists"}}, 409)
            result = self._perform(exchange.command, name, action, exchange.json())
        return exchange.answer(
            {"result": to_jsonable_python(DONE if result is None else result), "status": "ok", "time": 0}
        )

    def _perform(self, method, name, action, body):
        client = self.client
        match method, action:
            case "GET", "" if not name:
                return client.get_collections()
            case "GET", "exists":
                return {"exists": client.collection_exists(name)}
            case "PUT", "":
                asked = models.CreateCollection(**body)
                client.create_collection(name, asked.vectors, asked.sparse_vectors)
                return True
            case "DELETE", "":
                existed = client.collection_exists(name)
                client.delete_collection(name)
                return existed
            case "PUT", "index":
                asked = models.CreateFieldIndex(**body)
                return client.create_payload_index(name, asked.field_name, asked.field_schema)
            case "PUT", "points":
                return client.upsert(name, models.PointsList(**body).points)
            case "POST", "points":
                return client.retrieve(name, body["ids"], body["with_payload"])
            case "POST", "points/delete":
                return client.delete(name, models.PointIdsList(**body))
            case "POST", "points/scroll":
                asked = models.ScrollRequest(**body)
                return {"points": client.scroll(name, asked.limit, asked.filter, asked.with_vector)[0]}
            case "POST", "points/count":
                return client.count(name)
            case "POST", "points/query":
                return client.query_batch_points(name, [models.QueryRequest(**body)])[0]
            case "POST", "points/query/batch":
                return client.query_batch_points(name, models.QueryRequestBatch(**body).searches)
        raise NotImplementedError(f"{method} {action}")
