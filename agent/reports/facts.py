"""Facts counted across customers, to show what they run into most."""

from typing import Any

from sqlalchemy import func, or_, select

from agent.reports.grouping import group
from stores.index import Index
from stores.sql import Database
from stores.tables import Memory, now

NEWEST_ISSUES = 1000


def count_facts(database: Database, index: Index) -> dict[str, list[dict[str, Any]]]:
    current = (Memory.status == "current", or_(Memory.expires_at.is_(None), Memory.expires_at > now()))
    counts = select(Memory.category, Memory.topic, func.count(), func.count(Memory.customer_id.distinct()))
    issues = select(Memory.text, Memory.customer_id).where(*current, Memory.category == "issue")
    with database.staff() as session:
        rows = session.execute(counts.where(*current).group_by(Memory.category, Memory.topic)).all()
        newest = session.execute(issues.order_by(Memory.stated_at.desc()).limit(NEWEST_ISSUES)).all()
    return {
        "topics": [
            {"category": category, "topic": topic or "other", "facts": facts, "customers": customers}
            for category, topic, facts, customers in sorted(rows, key=lambda row: -row[2])
        ],
        "issues": [
            {
                "example": newest[places[0]].text,
                "facts": len(places),
                "customers": len({newest[n].customer_id for n in places}),
            }
            for places in group(index.embedder(), [row.text for row in newest])[:50]
        ],
    }
