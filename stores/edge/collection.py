"""One collection: an Edge shard in a folder of its own, kept so that a deleted vector leaves no byte.

Edge's write-ahead log would keep every vector, so there is none, and each write is flushed. Its optimiser
copies vectors, and holds the GIL for as long as it takes, so it is never run. That leaves one segment, which
is searched exactly, and in which a point can be overwritten where it lies.
"""

import errno
import json
import logging
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

import qdrant_edge as edge

from stores.progress import with_progress
from stores.room import KEPT_FREE

log = logging.getLogger(__name__)

BATCH = 500
WRITING = "writing"  # a file that is there while a write is unfinished
SCRAP, REPLACED = ".scrap", ".replaced"  # suffixes of folders that are not collections


class Collection:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        config = json.loads((folder / "edge_config.json").read_text())
        self._dimensions: int = config["vectors"][""]["size"]
        self.shard = edge.EdgeShard.load(str(folder))
        with suppress(OSError):  # it can still be searched, and a write will say that the disk is full
            _reserve(folder)
        if (folder / WRITING).exists():
            self._keep_only_whole_points(list(config.get("sparse_vectors", ())))

    def _keep_only_whole_points(self, sparse: Sequence[str]) -> None:
        """A write that was cut off may have left a vector that no id leads to, and no erasure would find."""
        log.warning("Tidying %s, whose last write was cut off…", self._folder.name)
        indexes = self.shard.info().payload_schema
        points = with_progress(self._points_then_close(), self.count(), "Points copied")
        build(self._folder, self._dimensions, sparse, points)
        self.shard = edge.EdgeShard.load(str(self._folder))
        for key in indexes:
            self.index(key)

    def _points_then_close(self) -> Iterator[edge.Point]:
        with closing(self.shard):
            for record in self.records(whole=True):
                if record.payload:  # or else it was not written whole
                    yield edge.Point(record.id, record.vector or {}, record.payload)

    def count(self) -> int:
        return self.shard.count(edge.CountRequest())

    def records(self, among: edge.Filter | None = None, *, whole: bool = False) -> Iterator[edge.Record]:
        offset = None
        while True:
            page = edge.ScrollRequest(offset, BATCH, among, with_payload=whole, with_vector=whole)
            records, offset = self.shard.scroll(page)
            yield from records
            if offset is None:
                return

    def index(self, key: str) -> None:
        if key not in self.shard.info().payload_schema:
            self._write(edge.UpdateOperation.create_field_index(key, edge.PayloadSchemaType.Keyword))

    def upsert(self, points: list[edge.Point]) -> None:
        self._write(edge.UpdateOperation.upsert_points(points))

    def delete(self, ids: Sequence[str]) -> None:
        self._write(edge.UpdateOperation.delete_points(list(ids)))

    def _write(self, operation: edge.UpdateOperation) -> None:
        _check_room(self._folder)
        _reserve(self._folder)
        marker = self._folder / WRITING
        an_earlier_write_failed = marker.exists()  # then the marker stays, for the next start to see
        marker.touch()
        self.shard.update(operation)
        self.shard.flush()
        if not an_earlier_write_failed:
            marker.unlink()
        with suppress(OSError):  # the write may have begun a new file
            _reserve(self._folder)


def build(folder: Path, dimensions: int, sparse: Sequence[str], points: Iterable[edge.Point] = ()) -> None:
    """Put a new collection at `folder`, whole or not at all. Any that is there is replaced."""
    config = edge.EdgeConfig(
        # Cold vectors are read through the page cache, and the room that is set aside for more is not.
        edge.EdgeVectorParams(dimensions, edge.Distance.Cosine, memory=edge.Memory.Cold),
        {name: edge.EdgeSparseVectorParams(modifier=edge.Modifier.Idf) for name in sparse},
        wal_enabled=False,
        max_search_threads=1,
    )
    draft, replaced, remaining = folder.with_suffix(SCRAP), folder.with_suffix(REPLACED), iter(points)
    _check_room(folder.parent)
    tidy(folder.parent)
    with closing(edge.EdgeShard.create(str(draft), config)) as shard:
        while batch := list(islice(remaining, BATCH)):
            _check_room(draft)
            shard.update(edge.UpdateOperation.upsert_points(batch))
        shard.flush()
    if folder.exists():
        folder.rename(replaced)
    draft.rename(folder)
    tidy(folder.parent)


def remove(folder: Path) -> None:
    shutil.rmtree(folder.rename(folder.with_suffix(SCRAP)))


def tidy(parent: Path) -> None:
    """Finish or undo a `build` or a `remove`, at whichever step it stopped."""
    for replaced in list(parent.glob(f"*{REPLACED}")):
        if replaced.with_suffix("").exists():
            shutil.rmtree(replaced)
        else:
            replaced.rename(replaced.with_suffix(""))
    for scrap in list(parent.glob(f"*{SCRAP}")):
        shutil.rmtree(scrap)


def _reserve(folder: Path) -> None:
    """Edge's files are sparse, so a disk that fills during a write would leave it no room in its own."""
    for path in folder.rglob("*") if hasattr(os, "posix_fallocate") else ():
        if (found := path.stat()).st_size > found.st_blocks * 512 and path.is_file():
            with path.open("r+b") as file:
                os.posix_fallocate(file.fileno(), 0, found.st_size)


def _check_room(folder: Path) -> None:
    """Edge writes through memory maps, where a full disk ends the process instead of raising an error."""
    if shutil.disk_usage(folder).free < KEPT_FREE:
        raise OSError(errno.ENOSPC, "The disk is full")
