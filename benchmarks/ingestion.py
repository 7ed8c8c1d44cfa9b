"""The ingest service's chunks per second beside the bare embedder's, and its memory at ten times the documents.

The two take turns on the same chunks, so that other load on the machine falls on both. Linux only.
"""

import asyncio
import multiprocessing
import random
import resource
import shutil
import tempfile
import time
from pathlib import Path

from sqlalchemy import func, select

from benchmarks.data import CORPORA, arguments, empty_desk, print_table
from services.jobs.ingest import ingest_runners
from stores.knowledge_index import searchable
from stores.qdrant import Qdrant
from stores.tables import Chunk, Document, Job

ROUNDS = 10


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20


def held_by_qdrant(folder, dimensions):
    """What a search of the chunks brings into memory. Run this in a fresh process."""
    before = resident_megabytes()
    qdrant = Qdrant(folder)
    with qdrant.client() as client:
        for name in qdrant.collections("knowledge_"):
            client.query_points(name, [1.0] * dimensions, None, 1)
    held = resident_megabytes() - before
    qdrant.close()
    return held


def jobs_left(desk):
    with desk.database.no_customer() as session:
        return session.scalar(select(func.count(Job.id)).where(~Job.failed))


async def ingest(desk):
    stop = asyncio.Event()
    service = asyncio.create_task(ingest_runners(desk)[0].run(stop))
    while await asyncio.to_thread(jobs_left, desk):
        await asyncio.sleep(0.1)
    stop.set()
    await service


def seconds(work, *inputs):
    started = time.perf_counter()
    work(*inputs)
    return time.perf_counter() - started


def one_round(desk, files):
    """The number of chunks, and the seconds that the service and the bare embedder took for them."""
    for name, path in files.items():
        desk.documents.put(name, path.read_bytes())
    service = seconds(asyncio.run, ingest(desk))
    with desk.database.no_customer() as session:
        chunks = session.scalars(select(Chunk).join(Document).where(Document.name.in_(files)))
        texts = [searchable(chunk.title, chunk.section, chunk.text) for chunk in chunks]
    return len(texts), service, seconds(desk.index.embedder().embed, texts)


def memory(desk):
    with tempfile.TemporaryDirectory() as scratch, multiprocessing.get_context("spawn").Pool(1) as pool:
        copy = shutil.copytree(desk.settings.home / "qdrant", Path(scratch, "qdrant"))
        return [
            round(resident_megabytes()),
            round(pool.apply(held_by_qdrant, [copy, desk.index.embedder().dimensions])),
        ]


def main():
    args = arguments(__doc__, documents=500)
    paths = [path for corpus in CORPORA for path in sorted((args.data / corpus / "docs").iterdir())]
    paths = random.Random(0).sample(paths, args.documents)
    rounds, sizes = [], []
    with empty_desk() as desk:
        for number in range(ROUNDS):
            files = {str(path.relative_to(args.data)): path for path in paths[number::ROUNDS]}
            rounds.append(one_round(desk, files))
            if number in (0, ROUNDS - 1):
                sizes.append([len(desk.documents.all()), sum(each[0] for each in rounds), *memory(desk)])
    chunks, service, bare = map(sum, zip(*rounds, strict=True))
    print_table(
        ["Method", "Chunks per second", "Share of the bare embedder"],
        [
            ["Bare embedder", round(chunks / bare), 1.0],
            ["Ingest service", round(chunks / service), bare / service],
        ],
    )
    print_table(["Documents", "Chunks", "Resident MB", "Of which embedded Qdrant"], sizes)


if __name__ == "__main__":
    main()
