"""Stores of a given size: public documents, and made-up customers with ten memories each."""

import random
from functools import cache
from itertools import cycle

import numpy as np
from sqlalchemy import func, select

from agent.knowledge.ahead import embed_ahead
from agent.memory.kinds import Fact
from agent.memory.records import insert
from benchmarks.data import empty_desk, read_lines
from stores.knowledge_index import searchable
from stores.tables import Chunk, Job, Memory, Section

CORPUS = "mtrag-cloud"
MATTERS = [
    f"{opening} {subject} {ending}"
    for opening in ("My ticket about", "The problem with", "My question on", "The refund for")
    for subject in (
        "object storage",
        "the database",
        "our cluster",
        "billing",
        "an API key",
        "the chatbot",
        "backups",
    )
    for ending in ("is still open", "was escalated last week", "came back on Monday")
]


@cache
def vector_of(embedder, text):
    return type(embedder).embed(embedder, [text])[0]


def questions(data):
    """Real questions, after a sentence that makes the gate search the customer's memories too."""
    asked = read_lines(data / CORPUS / "questions.jsonl")
    return [f"I asked about this last week. {each['question']}" for each in asked if each["answerable"]]


def populate(data, home, *, chunks, customers, **stores):
    """Grows the stores to this size. When the documents run out, they come again under new names."""
    with empty_desk(home, **stores) as desk:
        embedder = desk.index.embedder()
        embedder.embed = lambda texts: np.array([vector_of(embedder, text) for text in texts])
        try:
            _add_chunks(desk, data, chunks)
            _add_customers(desk, customers)
            while _lacks_vectors(desk):  # as the ingest service does, in the minutes after an upload
                embed_ahead(desk.database, desk.index)
            with desk.database.staff() as session:
                session.query(Job).delete()
        finally:
            del embedder.embed


def contents(home):
    """Each chunk and each memory with its vector, for the obvious build."""
    with empty_desk(home) as desk, desk.database.staff() as session:
        embedder = desk.index.embedder()
        chunks = [
            (vector_of(embedder, searchable(row.title, row.section, row.text)), {"text": row.text})
            for row in session.scalars(select(Chunk))
        ]
        memories = [
            (
                vector_of(embedder, row.text),
                {"data": row.text, "user_id": desk.customers.get(row.customer_id).name},
            )
            for row in session.scalars(select(Memory)).all()
        ]
    return {"chunks": chunks, "memories": memories}


def _add_chunks(desk, data, wanted):
    def held():
        with desk.database.no_customer() as session:
            return session.scalar(select(func.count(Chunk.id)))

    asked = read_lines(data / CORPUS / "questions.jsonl")
    gold = {name for each in asked for name in each["gold_docs"]}
    paths = sorted((data / CORPUS / "docs").iterdir(), key=lambda path: (path.name not in gold, path.name))
    for number, path in enumerate(cycle(paths)):
        if held() >= wanted:
            return
        if job_id := desk.documents.put(f"{number}/{path.name}", path.read_bytes()).job_id:
            desk.publisher.publish(**desk.jobs.get(job_id).arguments)


def _lacks_vectors(desk):
    with desk.database.no_customer() as session:
        return session.scalar(select(Section.id).where(Section.embedded_by.is_(None)).limit(1))


def _add_customers(desk, wanted):
    for number in range(wanted):
        customer_id = desk.customers.find_or_add(f"customer-{number}")
        with desk.database.locked_customer(customer_id) as session:
            if session.scalar(select(Memory.id).limit(1)):
                continue
            for text in random.Random(number).sample(MATTERS, 10):
                insert(session, customer_id, Fact(text, "project", "issue", "customer"))
        desk.memories.index(customer_id)
