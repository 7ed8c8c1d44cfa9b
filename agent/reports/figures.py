"""The figures that count tickets, drafts, replies or facts. Each is one query, which is both summed up and listed."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Select, func, null, select
from sqlalchemy.orm import Session

from agent.conversations.filters import Period
from stores.sql import Database
from stores.tables import Customer, Digest, Message, Suggestion, Ticket

PAGE = 50
TEXT_CHARACTERS = 200

_OWNER = func.lower(func.coalesce(Ticket.claimed_by, ""))

Figure = Select[*tuple[Any, ...]]  # with the columns of `listed`


@dataclass(frozen=True)
class Item:
    customer: Customer
    conversation_id: str | None
    message_id: str | None
    moment: datetime
    text: str
    value: Any


def listed(table: Any, text: Any, value: Any = None, conversation_id: Any = None) -> Figure:
    return select(
        table.id,
        table.customer_id,
        (null() if conversation_id is None else conversation_id).label("conversation_id"),
        (table.id if table is Message else null()).label("message_id"),
        table.created_at.label("moment"),
        func.substr(text, 1, TEXT_CHARACTERS).label("text"),
        (null() if value is None else value).label("value"),
    ).select_from(table)


def first_replies(period: Period) -> Figure:
    answered = listed(Ticket, Ticket.reason, Ticket.first_reply_at, Ticket.conversation_id)
    return _within(period, answered, Ticket).where(
        Ticket.first_reply_at.is_not(None), Ticket.external_id.is_(None)
    )


def satisfaction(period: Period, operator: str | None = None) -> Figure:
    comment = func.coalesce(Ticket.satisfaction_comment, "")
    rated = listed(Ticket, comment, Ticket.satisfaction, Ticket.conversation_id).add_columns(
        _OWNER.label("operator")
    )
    theirs = [] if operator is None else [_OWNER.in_([operator.lower()])]
    return _within(period, rated, Ticket).where(Ticket.satisfaction.is_not(None), *theirs)


def drafts(period: Period, fate: str) -> Figure:
    drafted = listed(Suggestion, Suggestion.text, None, Ticket.conversation_id).join(
        Ticket, Ticket.id == Suggestion.ticket_id
    )
    return _within(period, drafted, Ticket).where(Suggestion.fate == fate)


def replies(period: Period, *, cached: bool = False) -> Figure:
    said = _within(period, listed(Message, Message.content, None, Message.conversation_id), Message)
    return said.where(Message.cache.is_not(None) if cached else Message.outcome.is_not(None))


def count(session: Session, figure: Figure) -> int:
    return session.scalars(select(func.count()).select_from(figure.subquery())).one()


def page_of(database: Database, figure: Figure, page: int) -> tuple[list[Item], int]:
    """The newest first, and how many there are on all pages."""
    rows = figure.subquery()
    shown = select(
        Customer, rows.c.conversation_id, rows.c.message_id, rows.c.moment, rows.c.text, rows.c.value
    )
    newest = shown.join(rows, rows.c.customer_id == Customer.id).order_by(rows.c.moment.desc(), rows.c.id)
    with database.staff() as session:
        return [Item(*row) for row in session.execute(newest.offset((page - 1) * PAGE).limit(PAGE))], count(
            session, figure
        )


def _within(period: Period, figure: Figure, table: Any) -> Figure:
    return figure.join(Digest, Digest.conversation_id == table.conversation_id).where(*period.within())
