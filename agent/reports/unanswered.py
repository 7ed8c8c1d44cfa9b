"""Questions that no article answered, grouped, so that operators see which to write next."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select, update

from agent.corrections.published import Corrections
from agent.reports.grouping import group
from stores.index import Index
from stores.sql import Database
from stores.tables import Message
from stores.text import shorten

NEWEST = 500


@dataclass(frozen=True)
class Gap:
    question: str
    count: int
    wordings: list[str]
    message_ids: list[str]


def gaps(database: Database, index: Index) -> list[Gap]:
    """Questions that a correction now answers are left out."""
    newest = select(Message.id, Message.content).where(Message.unanswered).order_by(Message.created_at.desc())
    with database.staff() as session:
        rows = session.execute(newest.limit(NEWEST)).all()
    published = Corrections(database, index).published()
    rows = [row for row in rows if not published.answering(row.content)]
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


def dismiss(database: Database, message_ids: Sequence[str]) -> None:
    with database.staff() as session:
        session.execute(update(Message).where(Message.id.in_(message_ids)).values(unanswered=False))
