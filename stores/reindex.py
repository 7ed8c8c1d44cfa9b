"""Rebuilding both collections from SQL, beside the live ones, and then switching over."""

import secrets
import time
from datetime import datetime

import numpy as np
from sqlalchemy import exists, select, update

from stores.embeddings import Embedder
from stores.errors import InvalidInput, NotFound, SetupError
from stores.index import Generation, Index
from stores.jobs import enqueue
from stores.progress import with_progress
from stores.sql import Database
from stores.tables import Chunk, IndexState, Job, Memory, now

REINDEX = "reindex"
GRACE_SECONDS = 2  # for searches that began on the old collections


def request_reindex(database: Database, index: Index, embedding_model: str | None) -> int:
    try:
        plan = _plan(index, embedding_model)
    except SetupError as error:  # here the name came from a caller
        raise InvalidInput(str(error)) from error
    with database.no_customer() as session:
        return enqueue(session, REINDEX, REINDEX, **plan)


def reindex_now(database: Database, index: Index, embedding_model: str | None) -> None:
    reindex(database, index, **_plan(index, embedding_model))


def replace_raw_index(database: Database, index: Index) -> None:
    """An index of raw vectors serves until a new one is whole. With most models the two are the same."""
    if not (state := index.state()).is_raw:
        return
    raw, scaled = (
        index.embedder(each) for each in (state, IndexState(embedding_model=state.embedding_model))
    )
    is_same = all(
        np.allclose(embed(raw, ["a probe"]), embed(scaled, ["a probe"]), atol=1e-3)
        for embed in (Embedder.embed, Embedder.embed_passages)
    )
    plan = {} if is_same else _plan(index, None)
    with database.no_customer() as session:
        if is_same:
            session.execute(update(IndexState).values(is_raw=False))
        elif not session.scalar(select(exists().where(Job.kind == REINDEX))):
            enqueue(session, REINDEX, REINDEX, **plan)


def _plan(index: Index, embedding_model: str | None) -> dict[str, str]:
    state = index.state()
    model = embedding_model or state.embedding_model
    # A wrong name or key is refused now, and not after a job has tried it for half an hour.
    index.embedder(IndexState(embedding_model=model)).embed(["dimensions"])
    return {"old": state.generation, "new": secrets.token_hex(4), "embedding_model": model}


def reindex(database: Database, index: Index, *, old: str, new: str, embedding_model: str) -> None:
    """Safe to repeat: it carries on from whatever the new collections already hold."""
    generation, started = index.open(new, index.embedder(IndexState(embedding_model=embedding_model))), now()
    _copy_memories(database, generation)
    copied: dict[str, set[str]] = {}
    replaced = {old}
    while (state := index.state()).generation != new:
        replaced.add(state.generation)
        copied = _copy_chunks(database, generation, copied)
        # The switch happens only if no document has changed since the copy began.
        switch = update(IndexState).where(IndexState.knowledge_version == state.knowledge_version)
        values = {"generation": new, "embedding_model": embedding_model, "is_raw": False}
        with database.no_customer() as session:
            session.execute(switch.values(knowledge_version=state.knowledge_version + 1, **values))
    _copy_memories(database, generation, changed_since=started)
    time.sleep(GRACE_SECONDS)
    for name in replaced:
        index.drop(name)


def fill(database: Database, generation: Generation) -> None:
    """Give a generation that is already live all that SQL holds."""
    _copy_chunks(database, generation, {})
    _copy_memories(database, generation)


def _copy_chunks(
    database: Database, generation: Generation, copied: dict[str, set[str]]
) -> dict[str, set[str]]:
    """Copy what differs from `copied`. Returns each document's chunk ids, as they now stand."""
    live: dict[str, set[str]] = {}
    with database.no_customer() as session:
        for document_id, chunk_id in session.execute(select(Chunk.document_id, Chunk.id)):
            live.setdefault(document_id, set()).add(chunk_id)
    documents = live.keys() | copied.keys()
    for document_id in with_progress(documents, len(documents), "Documents indexed"):
        if live.get(document_id) != copied.get(document_id):
            with database.no_customer() as session:
                chunks = session.scalars(select(Chunk).where(Chunk.document_id == document_id)).all()
            generation.knowledge.add(chunks)
            live[document_id] = {chunk.id for chunk in chunks}
            if document_id in copied:
                generation.knowledge.prune(document_id, keep=list(live[document_id]))
    return live


def _copy_memories(database: Database, generation: Generation, changed_since: datetime | None = None) -> None:
    wanted = select(Memory)
    if changed_since:
        wanted = wanted.where((Memory.created_at >= changed_since) | (Memory.ended_at >= changed_since))
    with database.staff() as session:
        customers = session.scalars(wanted.with_only_columns(Memory.customer_id).distinct()).all()
    for customer_id in with_progress(customers, len(customers), "Customers indexed"):
        try:
            with database.locked_customer(customer_id) as session:
                for memory in session.scalars(wanted).all():
                    generation.memories.mirror(memory)
        except NotFound:
            continue  # erased meanwhile
