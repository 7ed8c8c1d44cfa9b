"""Facts counted across customers, to show what they run into most."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import func, or_, select

from agent.memory.kinds import Source
from agent.reports.figures import Figure, listed
from agent.reports.grouping import group
from stores.index import Index
from stores.sql import Database
from stores.tables import Memory, now

NEWEST_ISSUES, MOST_GROUPS = 1000, 50
OTHER = "other"  # for a fact with no topic


@dataclass(frozen=True)
class Issue:
    example: str
    facts: int
    customers: int
    ids: list[str]  # the example's first


def facts(source: Source | None, *, topic: str | None = None, ids: Collection[str] | None = None) -> Figure:
    """What a person noted when they resolved a ticket is the team's, and not among them."""
    return (
        listed(Memory, Memory.text)
        .add_columns(Memory.category, Memory.topic)
        .where(
            Memory.status == "current",
            or_(Memory.expires_at.is_(None), Memory.expires_at > now()),
            Memory.public_text.is_(None),
            Memory.topic != "resolved",
            *([Memory.source == source] if source else []),
            *([] if topic is None else [Memory.topic.in_([topic, ""] if topic == OTHER else [topic])]),
            *([] if ids is None else [Memory.id.in_(ids)]),
        )
    )


def count_topics(database: Database, source: Source | None) -> list[dict[str, Any]]:
    rows = facts(source).subquery()
    counts = select(rows.c.category, rows.c.topic, func.count(), func.count(rows.c.customer_id.distinct()))
    with database.staff() as session:
        found = session.execute(counts.group_by(rows.c.category, rows.c.topic).order_by(func.count().desc()))
        return [
            {"category": category, "topic": topic or OTHER, "facts": times, "customers": customers}
            for category, topic, times, customers in found
        ]


def commonest_issues(database: Database, index: Index, source: Source | None) -> list[Issue]:
    newest = facts(source).where(Memory.category == "issue").order_by(Memory.stated_at.desc(), Memory.id)
    with database.staff() as session:
        rows = session.execute(newest.limit(NEWEST_ISSUES)).all()
    return [
        Issue(rows[own[0]].text, len(own), len({rows[n].customer_id for n in own}), [rows[n].id for n in own])
        for own in group(index.embedder(), [row.text for row in rows])[:MOST_GROUPS]
    ]
