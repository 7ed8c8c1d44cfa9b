"""Tickets, with their notes and drafts, and saved replies."""

from datetime import datetime
from typing import Any

from sqlalchemy import Index, false, text
from sqlalchemy.orm import Mapped, mapped_column

from stores.tables.base import STAFF_ONLY, Personal, Row, belongs_to, feed_number

# SQLite would take a whole unique index to find "the one" ticket without such an id, and so walk through them all.
_WAS_IMPORTED = text("external_id IS NOT NULL")


class Ticket(Personal, Row):
    __tablename__ = "tickets"
    __table_args__ = (
        Index("ix_tickets_created_at", "created_at"),
        Index("ix_tickets_external_id", "external_id", unique=True, sqlite_where=_WAS_IMPORTED),
    )

    conversation_id: Mapped[str] = belongs_to("conversations")
    reason: Mapped[str] = mapped_column(info=STAFF_ONLY)
    summary: Mapped[str] = mapped_column(info=STAFF_ONLY)
    # Open or claimed; then resolved, handed_back, withdrawn, or forwarded to another inbox.
    status: Mapped[str] = mapped_column(default="open", index=True)
    claimed_by: Mapped[str | None] = mapped_column(info=STAFF_ONLY)  # its owner
    email: Mapped[str | None]  # where the customer wants replies
    email_is_confirmed: Mapped[bool] = mapped_column(default=False, server_default=false())  # by its owner
    waiting_since: Mapped[datetime | None]  # None while it is the customer's turn, and once it has ended
    first_reply_at: Mapped[datetime | None]
    unread: Mapped[bool] = mapped_column(default=True, server_default=false())
    tags: Mapped[list[Any]] = mapped_column(default=list, server_default="[]", info=STAFF_ONLY)
    resolution: Mapped[str | None] = mapped_column(info=STAFF_ONLY)
    ended_at: Mapped[datetime | None]
    team: Mapped[str | None] = mapped_column(info=STAFF_ONLY)  # None for everyone
    was_called_overdue: Mapped[bool] = mapped_column(default=False, server_default=false(), info=STAFF_ONLY)
    satisfaction: Mapped[int | None]  # from 1 to 5
    satisfaction_comment: Mapped[str | None]
    external_id: Mapped[str | None]  # if it was imported
    feed_number: Mapped[int | None] = feed_number()


class TicketNote(Personal, Row):
    """Kept apart from messages, so that it cannot reach the customer or a model."""

    __tablename__ = "ticket_notes"
    __table_args__ = ({"info": STAFF_ONLY},)

    ticket_id: Mapped[str] = belongs_to("tickets")
    author: Mapped[str | None]  # None if it records an event, such as a change of owner
    text: Mapped[str]


class Suggestion(Personal, Row):
    """A reply that the agent drafted for an operator."""

    __tablename__ = "suggestions"
    __table_args__ = (Index("ix_suggestions_created_at", "created_at"), {"info": STAFF_ONLY})

    ticket_id: Mapped[str] = belongs_to("tickets")
    position: Mapped[int]  # of the last message that it answers
    text: Mapped[str]
    citations: Mapped[list[Any]]
    fate: Mapped[str | None]  # unchanged, edited, discarded or no_answer; None while it waits


class SavedReply(Row):
    __tablename__ = "saved_replies"

    name: Mapped[str] = mapped_column(unique=True)
    text: Mapped[str]
