"""How the agent has been doing."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import case, exists, func, select

from stores.sql import Database
from stores.tables import Conversation, Message, Ticket, now

DAYS = 30


@dataclass
class Day:
    date: str
    resolved: int = 0  # conversations that needed no person
    escalated: int = 0
    up: int = 0
    down: int = 0
    replies: int = 0
    cached: int = 0
    tokens: int = 0
    cost: float = 0


def last_days(database: Database) -> list[Day]:
    """Oldest first, in UTC. Everything counts on the day that its conversation began."""
    start = now().replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=DAYS - 1)
    days = {date: Day(date) for date in (str(start.date() + timedelta(days=n)) for n in range(DAYS))}
    has_ticket = exists().where(Ticket.conversation_id == Conversation.id)
    conversations = [
        _count(~has_ticket).label("resolved"),
        _count(has_ticket).label("escalated"),
        *_spent(Conversation.background_usage),
    ]
    replies = [
        _count(Message.rating == "up").label("up"),
        _count(Message.rating == "down").label("down"),
        func.count(Message.outcome).label("replies"),
        func.count(Message.cache).label("cached"),
        *_spent(Message.usage),
    ]
    began = func.date(Conversation.created_at)
    with database.staff() as session:
        for query in (
            select(began, *conversations),
            select(began, *replies).join_from(Conversation, Message),
        ):
            for row in session.execute(query.where(Conversation.created_at >= start).group_by(began)):
                if day := days.get(str(row[0])):
                    for name, value in list(row._asdict().items())[1:]:
                        setattr(day, name, getattr(day, name) + (value or 0))
    return list(days.values())


def _count(condition: Any) -> Any:
    return func.count(case((condition, 1)))


def _spent(usage: Any) -> list[Any]:
    tokens = usage["prompt_tokens"].as_integer() + usage["completion_tokens"].as_integer()
    return [func.sum(tokens).label("tokens"), func.sum(usage["cost"].as_float()).label("cost")]
