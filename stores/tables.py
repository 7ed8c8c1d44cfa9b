"""The SQL schema. docs/memory.md says what each table holds and for how long."""

import uuid
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    DateTime,
    Dialect,
    ForeignKey,
    Index,
    MetaData,
    Text,
    TypeDecorator,
    UniqueConstraint,
    false,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


def now() -> datetime:
    return datetime.now(UTC)


def new_id() -> str:
    return str(uuid.uuid4())


class UtcTime(TypeDecorator[datetime]):
    """SQLite drops time zones, so times are stored in UTC and marked as such on the way out."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Table(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "ix": "ix_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
        }
    )
    type_annotation_map = {  # noqa: RUF012
        str: Text,
        datetime: UtcTime,
        dict[str, Any]: JSON(none_as_null=True),
        list[Any]: JSON(none_as_null=True),
    }


class Row(Table):
    __abstract__ = True

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id, sort_order=-2)
    created_at: Mapped[datetime] = mapped_column(default=now, sort_order=1)


# The `info` of a table or column that a customer's own export leaves out.
STAFF_ONLY = {"staff_only": True}
# And of one that is worked out from the others, so that no export or backup has it.
DERIVED = {"derived": True}


def belongs_to(table: str) -> Any:
    return mapped_column(ForeignKey(f"{table}.id", ondelete="CASCADE"), index=True, sort_order=-1)


class Customer(Row):
    __tablename__ = "customers"
    __table_args__ = (UniqueConstraint("name", "anonymous"),)

    name: Mapped[str]  # the id that the company knows them by
    anonymous: Mapped[bool]
    active_at: Mapped[datetime] = mapped_column(default=now)


class Personal:
    """A row that only its customer, and staff, may see."""

    customer_id: Mapped[str] = belongs_to("customers")


class Conversation(Personal, Row):
    __tablename__ = "conversations"

    preface: Mapped[list[Any]] = mapped_column(default=list)  # memory ids
    summary: Mapped[str] = mapped_column(default="")
    # Positions count messages within the conversation.
    last_position: Mapped[int] = mapped_column(default=0)
    folded_position: Mapped[int] = mapped_column(default=0)
    learned_position: Mapped[int] = mapped_column(default=0)
    read_position: Mapped[int] = mapped_column(default=0, server_default="0")  # by the customer
    learn_at: Mapped[datetime | None] = mapped_column(index=True)
    fingerprint: Mapped[str] = mapped_column(default="")  # recognises a resent history
    channel: Mapped[str | None] = mapped_column(index=True)  # its address in Chatwoot, or a mailto: one
    closed: Mapped[bool] = mapped_column(default=False)
    background_usage: Mapped[dict[str, Any]] = mapped_column(default=dict)  # learning and summarising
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
    )

    conversation_id: Mapped[str] = belongs_to("conversations")
    position: Mapped[int]
    role: Mapped[str]  # user, assistant or operator
    content: Mapped[str]
    author: Mapped[str | None]  # an operator's name
    client_id: Mapped[str | None]
    resent: Mapped[bool] = mapped_column(default=False)  # a client's history: context, never evidence
    answering_until: Mapped[datetime | None] = mapped_column(index=True)
    outcome: Mapped[str | None]
    rating: Mapped[str | None]  # up or down
    citations: Mapped[list[Any]] = mapped_column(default=list)
    rounds: Mapped[list[Any]] = mapped_column(default=list)  # tool calls and their results
    trace: Mapped[dict[str, Any]] = mapped_column(default=dict)  # for people to read; it decides nothing
    # Of a reply:
    awaits: Mapped[str | None]  # what it asks the customer for
    talk: Mapped[str | None]  # what the message before it was, if not a request: thanks, unhelpful and so on
    partial: Mapped[bool] = mapped_column(default=False, server_default=false())  # it left a question open
    cache: Mapped[str | None]  # exact or semantic, if it came from the answer cache
    usage: Mapped[dict[str, Any] | None]
    model_failed: Mapped[bool] = mapped_column(default=False, server_default=false())
    # Of a customer's message:
    unanswered: Mapped[bool] = mapped_column(default=False, index=True)  # no article covers it
    left_to_people: Mapped[bool] = mapped_column(default=False, server_default=false())
    learned: Mapped[list[Any] | None]  # what was decided about its facts, once that is done
    deliveries: Mapped[int] = mapped_column(default=0, server_default="0")  # posts made to its channel


class Digest(Personal, Table):
    """What a conversation comes to, for counting and searching."""

    __tablename__ = "digests"
    __table_args__ = ({"info": DERIVED},)

    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-2)  # SQLite's text index needs a number
    conversation_id: Mapped[str] = mapped_column(
        ForeignKey("conversations.id", ondelete="CASCADE"), unique=True
    )
    created_at: Mapped[datetime]  # the conversation's
    ended_at: Mapped[datetime] = mapped_column(index=True)  # the time of its last message
    closed: Mapped[bool]
    resolution: Mapped[str | None]  # by its messages alone, were it to end here
    topic: Mapped[str]
    outcomes: Mapped[str]  # those of its replies, with spaces between
    ratings: Mapped[str]  # likewise
    replies: Mapped[int]
    cached: Mapped[int]
    tokens: Mapped[int]
    cost: Mapped[float]
    question: Mapped[str]
    words: Mapped[str]  # see stores/search.py


class Memory(Personal, Row):
    __tablename__ = "memories"

    text: Mapped[str]
    kind: Mapped[str]
    category: Mapped[str]
    topic: Mapped[str] = mapped_column(default="")
    quote: Mapped[str] = mapped_column(default="")  # the customer's own words
    source: Mapped[str]  # customer or staff
    status: Mapped[str] = mapped_column(default="current")  # or superseded, retracted, deleted
    # No foreign key: a memory outlives the transcript it came from.
    message_id: Mapped[str | None]
    superseded_by: Mapped[str | None]
    stated_at: Mapped[datetime] = mapped_column(default=now)
    expires_at: Mapped[datetime | None] = mapped_column(index=True)
    ended_at: Mapped[datetime | None]
    indexed: Mapped[bool] = mapped_column(default=False)  # Qdrant reflects this row's status


class Ticket(Personal, Row):
    __tablename__ = "tickets"
    __table_args__ = (Index("ix_tickets_created_at", "created_at"),)

    conversation_id: Mapped[str] = belongs_to("conversations")
    reason: Mapped[str]
    summary: Mapped[str]
    # Open or claimed; then resolved, handed_back, withdrawn, or forwarded to another inbox.
    status: Mapped[str] = mapped_column(default="open", index=True)
    claimed_by: Mapped[str | None]  # its owner
    email: Mapped[str | None]  # where the customer wants replies
    waiting_since: Mapped[datetime | None]  # None while it is the customer's turn, and once it has ended
    first_reply_at: Mapped[datetime | None]
    unread: Mapped[bool] = mapped_column(default=True, server_default=false())
    tags: Mapped[list[Any]] = mapped_column(default=list, server_default="[]", info=STAFF_ONLY)
    resolution: Mapped[str | None] = mapped_column(info=STAFF_ONLY)
    ended_at: Mapped[datetime | None]


class TicketNote(Personal, Row):
    """It is no message, so that neither the customer nor a model can be given it."""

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
    decided_by: Mapped[str | None]  # the operator who approved or rejected it
    due_at: Mapped[datetime | None] = mapped_column(index=True)  # when the worker checks that it has ended


class CachedAnswer(Table):
    """An answer that passages alone support. Its question is kept only as digests and a vector."""

    __tablename__ = "cached_answers"

    exact_key: Mapped[str] = mapped_column(primary_key=True, sort_order=-2)
    message_id: Mapped[str] = belongs_to("messages")  # so that it goes when its asker is erased
    meaning_key: Mapped[str] = mapped_column(index=True)
    knowledge_version: Mapped[int]
    vector: Mapped[bytes]
    text: Mapped[str]
    outcome: Mapped[str]
    citations: Mapped[list[Any]]
    making: Mapped[dict[str, Any] | None]  # its evidence and check, without the asker's words
    withdrawn: Mapped[bool] = mapped_column(default=False, server_default=false())


class Erasure(Row):
    """The internal id of an erased customer, so that the erasure can be repeated on a backup."""

    __tablename__ = "erasures"


class Operator(Row):
    __tablename__ = "operators"

    name: Mapped[str] = mapped_column(unique=True)
    role: Mapped[str]  # admin or agent
    password: Mapped[str | None]  # a salted hash
    subject: Mapped[str | None]  # their id at the OIDC provider
    revoked: Mapped[bool] = mapped_column(default=False)


class Credential(Table):
    """A console session or a one-time link. Only the secret's digest is kept."""

    __tablename__ = "passes"

    digest: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[str]
    operator_id: Mapped[str | None]  # None in a link for the first admin
    expires_at: Mapped[datetime]


class AuditEntry(Row):
    __tablename__ = "audit"
    __table_args__ = (Index("ix_audit_created_at", "created_at"),)

    operator: Mapped[str]
    action: Mapped[str]
    subject: Mapped[str]  # never a customer's name or words, so that it can outlive an erasure


class SharedValue(Table):
    """What replicas must agree on, such as whether the agent is paused."""

    __tablename__ = "shared_values"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]


class Source(Row):
    __tablename__ = "sources"

    kind: Mapped[str]
    location: Mapped[str] = mapped_column(unique=True)
    every_minutes: Mapped[int]
    sync_at: Mapped[datetime]
    synced_at: Mapped[datetime | None]
    error: Mapped[str | None]
    report: Mapped[dict[str, Any]] = mapped_column(default=dict)
    link_base: Mapped[str | None]  # where a folder is published
    names: Mapped[list[Any] | None] = mapped_column(deferred=True)  # of its documents, which others may share


class Document(Row):
    __tablename__ = "documents"

    name: Mapped[str] = mapped_column(unique=True)
    source_id: Mapped[str | None] = mapped_column(index=True)
    link: Mapped[str | None]
    suffix: Mapped[str] = mapped_column(default="")  # chooses the parser; a page's name has none
    content: Mapped[bytes] = mapped_column(deferred=True)
    digest: Mapped[str]
    status: Mapped[str]  # pending, ready or failed
    error: Mapped[str | None]
    warnings: Mapped[list[Any]] = mapped_column(
        default=list, server_default="[]"
    )  # what a reader sees in it and we could not read
    read_version: Mapped[int] = mapped_column(default=0, server_default="0")  # of the code that last read it
    unfinished_readings: Mapped[int] = mapped_column(default=0, server_default="0")
    wordings: Mapped[list[Any] | None]  # other ways to ask its question; None unless it is a correction
    updated_at: Mapped[datetime] = mapped_column(default=now)


class DocumentLink(Table):
    """An address that went into a document's relative links. When it changes, the document is read again."""

    __tablename__ = "document_links"

    document_id: Mapped[str] = mapped_column(ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True)
    target: Mapped[str] = mapped_column(primary_key=True)  # a document's name, though none may have it yet
    address: Mapped[str | None]


class Section(Table):
    """The Markdown under one heading, whole. It is what an answer is written from."""

    __tablename__ = "sections"

    id: Mapped[str] = mapped_column(primary_key=True, sort_order=-2)
    document_id: Mapped[str] = belongs_to("documents")
    position: Mapped[int]
    headings: Mapped[str]
    page: Mapped[int | None]
    text: Mapped[str]


class Chunk(Table):
    """A part of a section, small enough to embed. Its id is also its point's id in Qdrant."""

    __tablename__ = "chunks"

    id: Mapped[str] = mapped_column(primary_key=True, sort_order=-2)
    document_id: Mapped[str] = belongs_to("documents")
    section_id: Mapped[str | None]  # None until a document from before sections is read again
    title: Mapped[str]
    section: Mapped[str]
    page: Mapped[int | None]
    text: Mapped[str]


class Proposal(Personal, Row):
    """A general answer made from a resolved ticket. It is deleted when an admin approves or dismisses it."""

    __tablename__ = "proposals"

    conversation_id: Mapped[str] = belongs_to("conversations")
    ticket_id: Mapped[str] = mapped_column(unique=True)
    question: Mapped[str]
    answer: Mapped[str]
    by_model: Mapped[bool]  # if not, it is the operator's reply with details masked


class SavedQuestion(Table):
    """How one wording of a correction fared in the last run, and in the run before."""

    __tablename__ = "saved_questions"

    document_id: Mapped[str] = mapped_column(ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True)
    question: Mapped[str] = mapped_column(primary_key=True)
    is_due: Mapped[bool] = mapped_column(default=True)
    asked_at: Mapped[datetime | None]
    mark: Mapped[str | None]
    reply: Mapped[str | None]
    mark_before: Mapped[str | None]
    reply_before: Mapped[str | None]


class IndexState(Table):
    """One row: which pair of Qdrant collections is live, and what built it."""

    __tablename__ = "index_state"

    id: Mapped[int] = mapped_column(primary_key=True)
    generation: Mapped[str]
    embedding_model: Mapped[str]
    knowledge_version: Mapped[int] = mapped_column(default=0)


class Job(Table):
    __tablename__ = "jobs"
    __table_args__ = {"sqlite_autoincrement": True}  # noqa: RUF012

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[str]
    lane: Mapped[str] = mapped_column(index=True)  # jobs of one lane run in order, one at a time
    arguments: Mapped[dict[str, Any]]
    run_at: Mapped[datetime] = mapped_column(default=now)
    attempts: Mapped[int] = mapped_column(default=0)
    leased_until: Mapped[datetime | None]
    failed: Mapped[bool] = mapped_column(default=False)
    error: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(default=now)
