"""Documents, and the answers that come of them."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, false
from sqlalchemy.orm import Mapped, mapped_column

from stores.tables.base import DERIVED, Personal, Row, Table, belongs_to, now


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
    # A folder from before there were source roots is read wherever it is:
    needs_a_root: Mapped[bool] = mapped_column(default=True, server_default=false())
    names: Mapped[list[Any] | None] = mapped_column(deferred=True)  # of its documents, which others may share
    # The names that an admin removed:
    left_out: Mapped[list[Any]] = mapped_column(default=list, server_default="[]")
    audience: Mapped[str] = mapped_column(default="", server_default="")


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
    # What a reader sees in it and we could not read:
    warnings: Mapped[list[Any]] = mapped_column(default=list, server_default="[]")
    read_version: Mapped[int] = mapped_column(default=0, server_default="0")  # of the code that last read it
    unfinished_readings: Mapped[int] = mapped_column(default=0, server_default="0")
    # See stores/audiences.py. The last is the other two and its sources' together, and is what searches go by:
    audience: Mapped[str] = mapped_column(default="", server_default="")
    own_audience: Mapped[str] = mapped_column(default="", server_default="")  # its front matter's
    full_audience: Mapped[str] = mapped_column(default="", server_default="")
    # Of a correction. Its content is made of these, so that it is indexed like any document:
    question: Mapped[str | None]
    answer: Mapped[str | None]
    wordings: Mapped[list[Any] | None]  # other ways to ask it
    title: Mapped[str | None]  # as the page gives it
    site_name: Mapped[str | None]  # what most titles share, and was left out of this one
    updated_at: Mapped[datetime] = mapped_column(default=now)


class FormerAudience(Table):
    """That of a removed document, which has it again if it comes back."""

    __tablename__ = "former_audiences"

    name: Mapped[str] = mapped_column(primary_key=True)
    audience: Mapped[str]


class DocumentLink(Table):
    """An address that went into a document's relative links. When it changes, the document is read again."""

    __tablename__ = "document_links"

    document_id: Mapped[str] = mapped_column(ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True)
    target: Mapped[str] = mapped_column(primary_key=True)  # a document's name, though none may have it yet
    address: Mapped[str | None]


class Section(Table):
    """A place: the Markdown that is read together, such as a section or a short page. A search returns these."""

    __tablename__ = "sections"

    id: Mapped[str] = mapped_column(primary_key=True, sort_order=-2)
    document_id: Mapped[str] = belongs_to("documents")
    position: Mapped[int]
    headings: Mapped[str]
    page: Mapped[int | None]
    text: Mapped[str]
    # Contents or links, which count for their page and are never a result:
    is_signpost: Mapped[bool] = mapped_column(default=False, server_default=false())
    # Of its sentences; see agent/knowledge/ahead.py:
    embedded_by: Mapped[str | None] = mapped_column(index=True, info=DERIVED)
    vectors: Mapped[bytes | None] = mapped_column(deferred=True, info=DERIVED)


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
    choices: Mapped[list[Any]] = mapped_column(default=list, server_default="[]")
    making: Mapped[dict[str, Any] | None]  # its evidence and check, without the asker's words
    withdrawn: Mapped[bool] = mapped_column(default=False, server_default=false())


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
