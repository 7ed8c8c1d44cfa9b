"""How the team and the assistant's drafts fared between two moments."""

from dataclasses import dataclass
from datetime import datetime
from statistics import median

from sqlalchemy import func, select

from stores.sql import Database
from stores.tables import Suggestion, Ticket


@dataclass(frozen=True)
class DraftCounts:
    unchanged: int = 0
    edited: int = 0
    discarded: int = 0
    no_answer: int = 0  # the assistant had nothing to offer


def count_drafts(database: Database, since: datetime, until: datetime) -> DraftCounts:
    """Of the drafts written in that time. One that still waits for an operator is left out."""
    fates = select(Suggestion.fate, func.count()).where(
        Suggestion.created_at >= since, Suggestion.created_at < until
    )
    with database.staff() as session:
        counts = session.execute(fates.group_by(Suggestion.fate))
        return DraftCounts(**{fate: count for fate, count in counts if fate})


def median_first_reply(database: Database, since: datetime, until: datetime) -> float | None:
    """In seconds, over the tickets opened in that time that a person has replied to."""
    opened = select(Ticket.created_at, Ticket.first_reply_at).where(
        Ticket.created_at >= since, Ticket.created_at < until
    )
    with database.staff() as session:
        waits = [(replied - began).total_seconds() for began, replied in session.execute(opened) if replied]
    return median(waits) if waits else None
