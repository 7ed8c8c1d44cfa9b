"""What the tables share: ids, times, and the customer whom a row belongs to."""

import uuid
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import JSON, BigInteger, DateTime, Dialect, ForeignKey, MetaData, Text, TypeDecorator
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
# And of one that is computed from the others, which backups and a customer's own export leave out.
DERIVED = {"derived": True}


def belongs_to(table: str) -> Any:
    return mapped_column(ForeignKey(f"{table}.id", ondelete="CASCADE"), index=True, sort_order=-1)


def feed_number() -> Any:
    """The row's place in the feed of changes. Any update clears it, and the feed's next reader gives a new one."""
    return mapped_column(BigInteger, onupdate=lambda: None, index=True, info=DERIVED)


class Personal:
    """A row that only its customer, and staff, may see."""

    customer_id: Mapped[str] = belongs_to("customers")
