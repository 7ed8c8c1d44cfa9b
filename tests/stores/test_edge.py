import shutil
import subprocess
import sys
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from types import SimpleNamespace
from uuid import UUID

import numpy as np
import pytest
import qdrant_edge
from qdrant_client import QdrantClient, models

from stores import progress
from stores.edge.client import EdgeClient
from stores.errors import IndexUnavailable, SetupError
from stores.qdrant import Qdrant, owned_by
from tests.support.disk import files_with

DIMENSIONS = 16
# Sixteen quarters make a unit vector, which Qdrant stores as it is.
VECTORS = np.random.default_rng(0).choice([-0.25, 0.25], (20, DIMENSIONS)).astype(np.float32)
KILLED_IN_MID_WRITE = """
import os, sys, types, pathlib, qdrant_edge
from stores.edge.collection import Collection
collection = Collection(pathlib.Path(sys.argv[1]))
collection.shard = types.SimpleNamespace(update=collection.shard.update, flush=lambda: os._exit(9))
collection.upsert([qdrant_edge.Point(99, [-0.25] * 16, {"owner": "late"})])
"""


def point(number):
    words = models.SparseVector(indices=[number % 4, 100 + number], values=[1 + number / 10, 1])
    vector = {"": VECTORS[number].tolist(), "words": words}
    return models.PointStruct(id=str(UUID(int=number)), vector=vector, payload={"owner": "ab"[number % 2]})


def filled(client, numbers=range(20), name="notes"):
    dense = models.VectorParams(size=DIMENSIONS, distance=models.Distance.COSINE)
    client.create_collection(name, dense, {"words": models.SparseVectorParams(modifier=models.Modifier.IDF)})
    client.upsert(name, [point(number) for number in numbers])
    return client


def scores(client, name="notes"):
    words = models.SparseVector(indices=[0, 1, 104], values=[1, 1, 1])
    requests = [
        models.QueryRequest(query=VECTORS[0].tolist(), limit=50),
        models.QueryRequest(query=VECTORS[0].tolist(), filter=owned_by("owner", "a"), limit=50),
        models.QueryRequest(query=words, using="words", limit=50),
    ]
    replies = client.query_batch_points(name, requests)
    return [{hit.id: round(hit.score, 3) for hit in reply.points} for reply in replies]


def test_deleted_points_leave_no_vector_and_do_not_sway_the_ranking(tmp_path):
    filled(EdgeClient(tmp_path)).close()
    assert files_with(tmp_path, VECTORS[1].tobytes())
    with closing(Qdrant(tmp_path)) as qdrant, qdrant.client() as client:
        qdrant.delete("notes", owned_by("owner", "b"))
        assert not files_with(tmp_path, VECTORS[1].tobytes())
        assert scores(client) == scores(filled(QdrantClient(":memory:"), range(0, 20, 2)))


def test_a_kill_in_mid_write_loses_no_earlier_point_and_strands_no_vector(tmp_path):
    with closing(filled(EdgeClient(tmp_path))) as client:
        before = scores(client)
    line = [sys.executable, "-c", KILLED_IN_MID_WRITE, tmp_path / "edge" / "notes"]
    assert subprocess.run(line).returncode == 9
    stranded = np.full(DIMENSIONS, -0.25, np.float32).tobytes()
    assert files_with(tmp_path, stranded)
    with closing(EdgeClient(tmp_path)) as client:
        assert scores(client) == before and not files_with(tmp_path, stranded)


def test_a_deletion_that_fails_half_way_is_finished_by_its_repeat(tmp_path, monkeypatch):
    filled(EdgeClient(tmp_path)).close()
    with closing(Qdrant(tmp_path)) as qdrant, monkeypatch.context() as patched:
        # The engine refuses the second step, once the vectors have been overwritten.
        refused = qdrant_edge.UpdateOperation.upsert_points([qdrant_edge.Point(99, [1.0], {})])
        patched.setattr(qdrant_edge.UpdateOperation, "delete_points", lambda _: refused)
        with pytest.raises(IndexUnavailable):
            qdrant.delete("notes", owned_by("owner", "b"))
    with closing(Qdrant(tmp_path)) as qdrant, qdrant.client() as client:
        qdrant.delete("notes", owned_by("owner", "b"))
        assert scores(client) == scores(filled(QdrantClient(":memory:"), range(0, 20, 2)))


def test_an_upgrade_that_stops_at_any_step_loses_nothing(tmp_path, monkeypatch, caplog):
    with closing(filled(filled(QdrantClient(path=str(tmp_path))), range(5), "other")) as old:
        before = [scores(old), scores(old, "other")]

    def stopping(step):
        def perform(*arguments):
            if next(steps) == last_step:
                raise KeyboardInterrupt
            return step(*arguments)

        return perform

    monkeypatch.setattr(progress, "EVERY_SECONDS", 0)
    for module, name in ((Path, "rename"), (shutil, "rmtree")):
        monkeypatch.setattr(module, name, stopping(getattr(module, name)))
    for last_step in count():  # noqa: B007
        steps = count()
        with suppress(KeyboardInterrupt), closing(EdgeClient(tmp_path)) as client:
            assert [scores(client), scores(client, "other")] == before
            break
    assert last_step > 3 and "Points copied: 19 of 20" in caplog.text
    assert sorted(path.name for path in tmp_path.glob("*/*")) == ["notes", "other"]


def test_an_old_index_that_is_damaged_names_the_remedy(tmp_path):
    (tmp_path / "meta.json").write_text('{"collections": {"no')
    with pytest.raises(SetupError, match="frontdesk reindex"):
        EdgeClient(tmp_path)


def test_a_full_disk_or_a_damaged_collection_is_an_outage_like_a_servers(tmp_path, monkeypatch):
    with closing(filled(EdgeClient(tmp_path))) as client:
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=4096))
        with pytest.raises(IndexUnavailable, match="disk is full"):
            client.upsert("notes", [point(0)])
        assert client.count("notes").count == 20
    for damaged in ("segments/*/vector_storage/vectors/status.dat", "segments/*/segment.json", "*.json"):
        next(tmp_path.glob(f"edge/notes/{damaged}")).write_text("")
        with closing(EdgeClient(tmp_path)) as client, pytest.raises(IndexUnavailable, match="reindex"):
            client.count("notes")
    with closing(EdgeClient(tmp_path)) as client:
        client.delete_collection("notes")  # as a rebuild does
        assert client.get_collections().collections == []


def test_a_folder_has_one_user_at_a_time(tmp_path):
    with closing(EdgeClient(tmp_path)) as first, pytest.raises(SetupError, match="Another Frontdesk"):
        EdgeClient(tmp_path)
    with pytest.raises(IndexUnavailable, match="closed"):
        first.count("notes")
