"""What was said and done, on any channel."""

from datetime import datetime
from typing import Any

from sqlalchemy import BigInteger, ForeignKey, Index, UniqueConstraint, false, text
from sqlalchemy.orm import Mapped, mapped_column

from stores.tables.base import DERIVED, STAFF_ONLY, Personal, Row, Table, belongs_to, feed_number, new_id, now

_WAS_RATED = text("rated_at IS NOT NULL")


class Conversation(Personal, Row):
    __tablename__ = "conversations"

    preface: Mapped[list[Any]] = mapped_column(default=list)  # memory ids
    summary: Mapped[str] = mapped_column(default="", info=STAFF_ONLY)
    # Positions count messages within the conversation.
    last_position: Mapped[int] = mapped_column(default=0)
    folded_position: Mapped[int] = mapped_column(default=0)
    learned_position: Mapped[int] = mapped_column(default=0)
    read_position: Mapped[int] = mapped_column(default=0, server_default="0")  # by the customer
    learn_at: Mapped[datetime | None] = mapped_column(index=True)
    fingerprint: Mapped[str] = mapped_column(default="")  # recognises a resent history
    channel: Mapped[str | None] = mapped_column(index=True)  # its address in Chatwoot, or a mailto: one
    closed: Mapped[bool] = mapped_column(default=False)
    # What the company said of the customer with their last message:
    attributes: Mapped[dict[str, Any]] = mapped_column(default=dict, server_default="{}")
    # Of learning and summarising:
    background_usage: Mapped[dict[str, Any]] = mapped_column(default=dict, info=STAFF_ONLY)
    # Every update renews it, and so does a restore. None once its digest is up to date.
    change_id: Mapped[str | None] = mapped_column(
        default=new_id, onupdate=new_id, server_default="new", index=True, info=DERIVED
    )
    updated_at: Mapped[datetime] = mapped_column(default=now, index=True)


class Message(Personal, Row):
    __tablename__ = "messages"
    __table_args__ = (
        UniqueConstraint("conversation_id", "position"),
        UniqueConstraint("customer_id", "client_id"),
        Index("ix_messages_feed_number", "feed_number", sqlite_where=_WAS_RATED, postgresql_where=_WAS_RATED),
    )

    conversation_id: Mapped[str] = belongs_to("conversations")
    position: Mapped[int]
    role: Mapped[str]  # user, assistant or operator
    content: Mapped[str]
    author: Mapped[str | None] = mapped_column(info=STAFF_ONLY)  # an operator's name
    client_id: Mapped[str | None]
    resent: Mapped[bool] = mapped_column(default=False)  # a client's history: context, never evidence
    answering_until: Mapped[datetime | None] = mapped_column(index=True)
    outcome: Mapped[str | None]
    rating: Mapped[str | None]  # up or down
    rated_at: Mapped[datetime | None]  # also when the rating was taken back
    feed_number: Mapped[int | None] = mapped_column(BigInteger, info=DERIVED)  # a rating clears it
    citations: Mapped[list[Any]] = mapped_column(default=list)
    rounds: Mapped[list[Any]] = mapped_column(default=list, info=STAFF_ONLY)  # tool calls and their results
    trace: Mapped[dict[str, Any]] = mapped_column(default=dict, info=STAFF_ONLY)  # it decides nothing
    # Of a reply:
    awaits: Mapped[str | None]  # what it asks the customer for
    choices: Mapped[list[Any]] = mapped_column(default=list, server_default="[]")
    talk: Mapped[str | None]  # what the message before it was, if not a request: thanks, unhelpful and so on
    partial: Mapped[bool] = mapped_column(default=False, server_default=false())  # it left a question open
    cache: Mapped[str | None]  # exact or semantic, if it came from the answer cache
    usage: Mapped[dict[str, Any] | None] = mapped_column(info=STAFF_ONLY)
    model_failed: Mapped[bool] = mapped_column(default=False, server_default=false())
    # Of a customer's message:
    original: Mapped[str | None]  # an e-mail's whole text, if `content` is only a part of it
    unanswered: Mapped[bool] = mapped_column(default=False, index=True)  # no article covers it
    searched_version: Mapped[int | None] = mapped_column(info=DERIVED)  # of the documents, if unanswered
    left_to_people: Mapped[bool] = mapped_column(default=False, server_default=false())
    learned: Mapped[list[Any] | None]  # what was decided about its facts, once that is done
    deliveries: Mapped[int] = mapped_column(default=0, server_default="0")  # posts made to its channel

    @property
    def is_typed(self) -> bool:
        """By a person. An operator's reply that cites is the agent's draft, sent as it was."""
        return self.role != "assistant" and not self.citations


class Attachment(Personal, Row):
    __tablename__ = "attachments"

    conversation_id: Mapped[str] = belongs_to("conversations")
    name: Mapped[str]
    content: Mapped[bytes] = mapped_column(deferred=True)
    text: Mapped[str] = mapped_column(deferred=True)  # empty for a picture


class Mail(Personal, Row):
    """The headers of an e-mail that a customer sent. Its id is the mail's digest."""

    __tablename__ = "mails"

    conversation_id: Mapped[str] = belongs_to("conversations")
    address: Mapped[str] = mapped_column(index=True)
    name: Mapped[str]
    subject: Mapped[str]
    header_id: Mapped[str | None]  # its Message-ID
    set_aside: Mapped[str | None]  # why it needs no answer, if it is a bounce or an auto-reply


class SeenMail(Table):
    """The digest of a mail that needs nothing more. It outlives an erasure, or the mail would be read again."""

    __tablename__ = "seen_mails"

    digest: Mapped[str] = mapped_column(primary_key=True)


class ActionRecord(Personal, Row):
    """An action that the customer has confirmed. Its id is the idempotency key."""

    __tablename__ = "actions"

    conversation_id: Mapped[str] = belongs_to("conversations")
    asked_id: Mapped[str] = mapped_column(unique=True)  # the reply that asked, so one question acts once
    message_id: Mapped[str]  # the customer's yes
    name: Mapped[str]
    arguments: Mapped[dict[str, Any]]
    question: Mapped[str]  # as it was shown
    language: Mapped[str]
    status: Mapped[str]  # see agent/actions/progress.py
    message: Mapped[str] = mapped_column(default="")  # from the company's API, for the customer
    ticket_id: Mapped[str | None]
    decided_by: Mapped[str | None] = mapped_column(info=STAFF_ONLY)  # who approved or rejected it
    due_at: Mapped[datetime | None] = mapped_column(index=True)  # when the worker checks that it has ended


class ProcedureRun(Personal, Row):
    """One go at a procedure. See agent/procedures/runs.py."""

    __tablename__ = "procedure_runs"

    conversation_id: Mapped[str] = belongs_to("conversations")
    name: Mapped[str]
    version: Mapped[str]
    status: Mapped[str]
    step: Mapped[int]
    asked_at: Mapped[int]
    state: Mapped[dict[str, Any]] = mapped_column(info=STAFF_ONLY)  # it has fields that no `tell` names
    updated_at: Mapped[datetime]


class Digest(Personal, Table):
    """What a conversation comes to, for counting and searching."""

    __tablename__ = "digests"
    __table_args__ = ({"info": DERIVED},)

    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-2)  # SQLite's text index needs a number
    conversation_id: Mapped[str] = mapped_column(
        ForeignKey("conversations.id", ondelete="CASCADE"), unique=True
    )
    created_at: Mapped[datetime] = mapped_column(index=True)  # the conversation's
    ended_at: Mapped[datetime] = mapped_column(index=True)  # the time of its last message
    closed: Mapped[bool]
    resolution: Mapped[str | None]  # if it ended now, tickets aside
    topic: Mapped[str]
    outcomes: Mapped[str]  # those of its replies, with spaces between
    ratings: Mapped[str]  # likewise
    cached: Mapped[int]
    tokens: Mapped[int]
    cost: Mapped[float]
    has_unpriced_calls: Mapped[bool] = mapped_column(server_default=false())
    brand: Mapped[str | None]
    feed_number: Mapped[int | None] = feed_number()
    question: Mapped[str]
    words: Mapped[str]  # see stores/search.py
