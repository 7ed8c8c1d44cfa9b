"""Questions that no article answered, grouped, so that operators see which to write next."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import func, or_, select, update

from agent.answer.pick import VERY_SURE
from agent.knowledge.search import SURE, Knowledge
from agent.reports.grouping import group
from stores.audiences import Viewer
from stores.errors import IndexUnavailable
from stores.index import Index
from stores.sql import Database
from stores.tables import Conversation, Document, Message
from stores.text import shorten, terms

NEWEST = 500
SEARCHED_AT_ONCE = 25  # while a reader waits; the worker does the others


@dataclass(frozen=True)
class Gap:
    question: str
    count: int
    wordings: list[str]
    message_ids: list[str]


_NEWEST = (
    select(Message.id, Message.content, Message.created_at, Conversation.attributes)
    .join(Conversation, Conversation.id == Message.conversation_id)
    .where(Message.unanswered)
    .order_by(Message.created_at.desc())
)


def gaps(database: Database, index: Index, knowledge: Knowledge) -> list[Gap]:
    """Questions that a correction now answers are left out."""
    with suppress(IndexUnavailable):
        search_again(database, index, knowledge, SEARCHED_AT_ONCE)
    with database.staff() as session:
        rows = session.execute(_NEWEST.limit(NEWEST)).all()
    # Each look at the corrections is a query, and most askers are alike.
    askers = {repr(row.attributes): Viewer(row.attributes) for row in rows}
    published = {key: knowledge.corrections.published(viewer) for key, viewer in askers.items()}
    rows = [row for row in rows if not published[repr(row.attributes)].answering(row.content)]
    texts = [shorten(row.content, 300) for row in rows]
    return [
        Gap(
            texts[places[0]],
            len(places),
            list(dict.fromkeys(texts[n] for n in places))[1:5],
            [rows[n].id for n in places],
        )
        for places in group(index.embedder(), texts)
    ]


def search_again(database: Database, index: Index, knowledge: Knowledge, most: int = NEWEST) -> None:
    """Takes a question off the list if a document that came after it surely answers it."""
    version, is_an_article = index.state().knowledge_version, Document.question.is_(None)
    latest = (
        select(func.max(Document.updated_at))
        .where(is_an_article, Document.status == "ready")
        .scalar_subquery()
    )
    is_due = or_(Message.searched_version.is_(None), Message.searched_version < version)
    with database.staff() as session:
        rows = session.execute(_NEWEST.where(is_due, Message.created_at < latest).limit(most)).all()
    for row in rows:
        theirs = knowledge.seen_by(Viewer(row.attributes))
        places = theirs.search(row.content)
        # This hides a gap for good, so it takes more certainty if most of the question is still in no page.
        needed = VERY_SURE if theirs.vocabulary().unknown_share(set(terms(row.content))) > 1 / 2 else SURE
        sure = [place.document for place in places if place.score >= needed]
        newer = select(Document.id).where(
            Document.name.in_(sure), is_an_article, Document.updated_at > row.created_at
        )
        with database.staff() as session:
            searched = update(Message).where(Message.id == row.id, Message.unanswered)
            session.execute(searched.values(searched_version=version, unanswered=not session.scalar(newer)))


def dismiss(database: Database, message_ids: Sequence[str]) -> None:
    with database.staff() as session:
        session.execute(update(Message).where(Message.id.in_(message_ids)).values(unanswered=False))
