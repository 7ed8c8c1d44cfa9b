"""An index that lags SQL at start-up: a restore that has still to fill it, or collections that were lost."""

import logging
import secrets

from sqlalchemy import Connection, delete, func, insert, select, update

from stores.errors import IndexUnavailable
from stores.index import Index, mark_knowledge_changed
from stores.reindex import fill
from stores.sql import Database
from stores.tables import Chunk, IndexState, Memory, SharedValue

log = logging.getLogger(__name__)

UNFINISHED_RESTORE = "unfinished_restore"  # its value lists the generations that are to be dropped
_IS_THE_NOTE = SharedValue.name == UNFINISHED_RESTORE


def replaced_generations(connection: Connection) -> set[str]:
    noted = connection.scalar(select(SharedValue.value).where(_IS_THE_NOTE)) or ""
    return {*noted.split(), *connection.scalars(select(IndexState.generation))}


def leave_index_to_fill(connection: Connection, replaced: set[str], embedding_model: str | None) -> None:
    """Name a new, empty index, and note what is left to do, in the transaction that restores the data."""
    to_drop = " ".join(replaced | replaced_generations(connection))
    connection.execute(delete(SharedValue).where(_IS_THE_NOTE))
    connection.execute(insert(SharedValue).values(name=UNFINISHED_RESTORE, value=to_drop))
    connection.execute(
        update(IndexState).values(
            generation=secrets.token_hex(4),
            embedding_model=embedding_model or IndexState.embedding_model,
            is_raw=False,
            knowledge_version=IndexState.knowledge_version + 1,
        )
    )


def finish_restore(database: Database, index: Index) -> None:
    """Safe to repeat, and for several replicas to do at once."""
    with database.no_customer() as session:
        to_drop = session.scalar(select(SharedValue.value).where(_IS_THE_NOTE))
    if to_drop is None:
        return
    log.warning("Rebuilding the index from the restored data…")
    for name in to_drop.split():
        index.drop(name)
    database.scrub()
    fill(database, index.live())
    with database.no_customer() as session:
        session.execute(delete(SharedValue).where(_IS_THE_NOTE))
        mark_knowledge_changed(session)  # an answer that was cached meanwhile came from half an index


def check_index(database: Database, index: Index) -> None:
    """For start-up. A collection that is missing is made afresh, so its loss would otherwise pass unseen."""
    finish_restore(database, index)
    chunks, memories = count_indexed(database)
    try:
        if (chunks or memories) and index.lacks(chunks=chunks, memories=memories):
            log.error("Qdrant lacks some of the documents or memories; run `frontdesk reindex`.")
    except IndexUnavailable as error:
        log.error("Starting without the search index. %s", error)


def count_indexed(database: Database) -> tuple[int, int]:
    """How many chunks and memories the index should hold."""
    with database.staff() as session:
        chunks = session.scalars(select(func.count(Chunk.id))).one()
        indexed = select(func.count(Memory.id)).where(Memory.status == "current", Memory.indexed)
        memories = session.scalars(indexed).one()
    return chunks, memories
