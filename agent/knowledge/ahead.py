"""Embedding each place's sentences ahead of any search, once its document is ready. Until then, a search does it."""

import time
from collections.abc import Collection

from sqlalchemy import ColumnElement, bindparam, exists, or_, select, update

from agent.knowledge.excerpts import texts_of
from agent.knowledge.lines import lines_of
from agent.knowledge.sentence_vectors import packed, unpack
from agent.knowledge.signals import opening_sentences
from stores.index import Index
from stores.sql import Database
from stores.tables import Chunk, IndexState, Job, Message, Section, now

WORK_SECONDS = 4  # at a stretch
BATCH = 10
_PACKS = select(Section.vectors, Section.embedded_by).where(Section.id.in_(bindparam("ids", expanding=True)))


def embed_ahead(database: Database, index: Index) -> None:
    """Customers and jobs go first. A hosted model is left out: it takes a search's sentences in one call, and charges."""
    state, deadline = index.state(), time.monotonic() + WORK_SECONDS
    maker, embedder = _maker(state), index.embedder(state)
    is_due = or_(Section.embedded_by.is_(None), Section.embedded_by < maker, Section.embedded_by > maker)
    while time.monotonic() < deadline and not state.embedding_model.startswith("litellm:"):
        with database.staff() as session:
            places = session.scalars(select(Section).where(is_due).limit(BATCH)).all()
            if not places or session.scalar(select(_is_busy())):
                return
            of_these = Chunk.document_id.in_({each.document_id for each in places})
            chunks = session.scalars(
                select(Chunk).where(of_these, Chunk.section_id.in_([each.id for each in places]))
            ).all()
        packs = {
            place: packed(embedder, _texts(place, [each for each in chunks if each.section_id == place.id]))
            for place in places
        }
        with database.no_customer() as session:
            for place, pack in packs.items():
                session.execute(
                    update(Section).where(Section.id == place.id).values(vectors=pack, embedded_by=maker)
                )


def load_ahead(database: Database, index: Index, place_ids: Collection[str]) -> None:
    state = index.last_seen
    for pack, maker in database.glance(_PACKS, ids=list(place_ids)):
        if pack and maker == _maker(state):
            unpack(index.embedder(state), pack)


def _is_busy() -> ColumnElement[bool]:
    return exists().where(Job.leased_until > now()) | exists().where(Message.answering_until > now())


def _texts(place: Section, chunks: list[Chunk]) -> list[str]:
    if place.is_signpost or not chunks:
        return []
    title = " › ".join(filter(None, [chunks[0].title, place.headings]))
    return [
        title,
        *texts_of(lines_of(place.text)),
        *(each for chunk in chunks for each in opening_sentences(chunk.text)),
    ]


def _maker(state: IndexState) -> str:
    return state.embedding_model + " raw" * bool(state.is_raw)
