"""Embedded mode at full size: the time of a search and of an erasure, and the memory that the process holds.

The texts are made-up words with Zipf's frequencies, and the stored vectors are random, because embedding so
many texts would take hours. Searches are exact, so their time does not depend on the vectors. Queries are
embedded by the real model.
"""

import argparse
import tempfile
import time
from multiprocessing import get_context
from pathlib import Path
from statistics import median, quantiles
from types import SimpleNamespace

import numpy as np
from qdrant_client import models
from sqlalchemy import insert

from benchmarks.data import empty_desk, print_table
from stores.knowledge_index import KnowledgeIndex
from stores.tables import Chunk, Customer, Document, Memory, Section, new_id

CHUNKS_EACH, MEMORIES_EACH, SEARCHES, ERASURES = 20, 10, 200, 5
chance = np.random.default_rng(0)
WORDS = ["".join(chance.choice(list("bdfgklmnprtaeiou"), 6)) for _ in range(50_000)]


def text(length):
    return " ".join(WORDS[rank % len(WORDS)] for rank in chance.zipf(1.15, length))


def add_chunks(desk, count):
    dimensions = desk.index.embedder().dimensions
    random = SimpleNamespace(dimensions=dimensions, embed_passages=lambda texts: vectors(desk, len(texts)))
    index = KnowledgeIndex(desk.qdrant, f"knowledge_{desk.index.live().name}", random)
    for first in range(0, count, 1000):
        documents = [
            Document(id=new_id(), name=f"{number}.md", content=b"", digest="", status="ready")
            for number in range(first, min(first + 1000, count), CHUNKS_EACH)
        ]
        chunks = [
            Chunk(id=new_id(), document_id=document.id, title=text(3), section=text(3), text=text(130))
            for document in documents
            for _ in range(CHUNKS_EACH)
        ]
        sections = [
            Section(
                id=each.id, document_id=each.document_id, position=0, headings=each.section, text=each.text
            )
            for each in chunks
        ]
        for chunk in chunks:
            chunk.section_id = chunk.id
        with desk.database.no_customer() as session:
            session.add_all(documents)
            session.flush()
            session.add_all([*sections, *chunks])
        index.add(chunks)


def add_memories(desk, count):
    """In bulk, and in the shape that Mem0 gives them one at a time."""
    customers = [{"id": new_id(), "name": str(n), "anonymous": False} for n in range(count // MEMORIES_EACH)]
    alike = {"kind": "project", "category": "issue", "source": "customer", "indexed": True}
    with desk.database.staff() as session, desk.qdrant.client() as client:
        session.execute(insert(Customer), customers)
        for _ in range(MEMORIES_EACH):
            rows = [
                {"id": new_id(), "customer_id": each["id"], "text": text(10)} | alike for each in customers
            ]
            session.execute(insert(Memory), rows)
            points = [
                models.PointStruct(
                    id=row["id"],
                    vector=vector.tolist(),
                    payload={"user_id": row["customer_id"], "data": "in SQL"},
                )
                for row, vector in zip(rows, vectors(desk, len(rows)), strict=True)
            ]
            client.upsert(f"memories_{desk.index.live().name}", points)


def vectors(desk, count):
    return chance.standard_normal((count, desk.index.embedder().dimensions), np.float32)


def populate(home, size):
    with empty_desk(home) as desk:
        add_chunks(desk, size)
        add_memories(desk, size)


def timed(name, step, times):
    clock, processor = [], time.process_time()
    for number in range(times):
        started = time.perf_counter()
        step(number)
        clock.append((time.perf_counter() - started) * 1000)
    used = (time.process_time() - processor) * 1000 / times
    slow = round(quantiles(clock, n=20)[-1]) if times >= 20 else ""
    return [name, round(median(clock)), slow, round(used)]


def measure(home, size):
    with empty_desk(home) as desk:
        some = chance.choice(size // MEMORIES_EACH, SEARCHES, replace=False)
        customers = [desk.customers.find(str(number)) for number in some]

        def search_chunks(_):
            assert len(desk.knowledge.search(text(8))) == 8

        def search_memories(number):
            assert len(desk.recall.ranked(customers[number], text(8))[:3]) == 3

        def erase(number):
            desk.privacy.erase(customers[number])
            desk.privacy.scrub(customers[number])

        rows = [
            timed("Opening the index", lambda _: desk.index.live(), 1),
            timed("Warming up", lambda _: desk.warm_up(), 1),
            timed("A search of the chunks", search_chunks, SEARCHES),
            timed("A search of one customer's memories", search_memories, SEARCHES),
            timed("An erasure, until no byte is left", erase, ERASURES),
        ]
        print_table(["Step", "Median ms", "95th percentile", "Mean processor ms"], rows)
        status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
        sizes = [int(status[name].split()[0]) // 1024 for name in ("VmHWM", "RssFile")]
        sizes += [megabytes(home.glob("frontdesk.db*")), megabytes((home / "qdrant").rglob("*"))]
        print_table(["Peak resident MB", "Of which mapped files", "SQLite MB", "Index MB"], [sizes])


def megabytes(paths):
    return sum(path.stat().st_blocks for path in paths) * 512 // 2**20


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000, help="of chunks, and of memories; 2,000 or more")
    size = parser.parse_args().size
    with tempfile.TemporaryDirectory() as scratch:
        for stage in (populate, measure):  # a process each, so that the first's memory is not counted
            process = get_context("spawn").Process(target=stage, args=(Path(scratch), size))
            process.start()
            process.join()
            assert process.exitcode == 0
