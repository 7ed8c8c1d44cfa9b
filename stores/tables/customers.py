"""Customers, and what is remembered of them."""

from datetime import datetime
from typing import Any

from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from stores.tables.base import Personal, Row, now


class Customer(Row):
    __tablename__ = "customers"
    __table_args__ = (UniqueConstraint("name", "anonymous"),)

    name: Mapped[str]  # the id that the company knows them by
    anonymous: Mapped[bool]
    # From their token:
    full_name: Mapped[str | None]
    email: Mapped[str | None]
    plain_name: Mapped[str | None]  # `full_name` with no capitals or accents, to search by
    left_address: Mapped[str | None] = mapped_column(index=True)  # on a ticket, or as a mail's sender
    # Of the visitors that they were before they signed in. An older backup holds their data under these.
    former_ids: Mapped[list[Any]] = mapped_column(default=list, server_default="[]")
    active_at: Mapped[datetime] = mapped_column(default=now)


class Memory(Personal, Row):
    __tablename__ = "memories"

    text: Mapped[str]
    kind: Mapped[str]
    category: Mapped[str]
    topic: Mapped[str] = mapped_column(default="")
    quote: Mapped[str] = mapped_column(default="")  # the customer's own words
    source: Mapped[str]  # customer or staff
    # If set, `text` is for the team alone, and the customer and the agent get this in its place:
    public_text: Mapped[str | None]
    status: Mapped[str] = mapped_column(default="current")  # or superseded, retracted, deleted
    # No foreign key: a memory outlives the transcript it came from.
    message_id: Mapped[str | None]
    superseded_by: Mapped[str | None]
    stated_at: Mapped[datetime] = mapped_column(default=now)
    expires_at: Mapped[datetime | None] = mapped_column(index=True)
    ended_at: Mapped[datetime | None]
    indexed: Mapped[bool] = mapped_column(default=False)  # Qdrant reflects this row's status

    @property
    def for_staff(self) -> bool:
        return self.public_text is not None


class Erasure(Row):
    """The internal id of an erased customer or a deleted memory, so that this can be repeated on a backup."""

    __tablename__ = "erasures"
