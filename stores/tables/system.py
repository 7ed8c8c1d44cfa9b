"""What the services share: jobs, switches and the name of the index."""

from datetime import datetime
from typing import Any

from sqlalchemy import false
from sqlalchemy.orm import Mapped, mapped_column

from stores.tables.base import Table, now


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


class SharedValue(Table):
    """What replicas must agree on, such as whether the agent is paused."""

    __tablename__ = "shared_values"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]


class IndexState(Table):
    """One row: which pair of Qdrant collections is live, and what built it."""

    __tablename__ = "index_state"

    id: Mapped[int] = mapped_column(primary_key=True)
    generation: Mapped[str]
    embedding_model: Mapped[str]
    # Its vectors are the model's own, mean-pooled and with no prefix, as they were up to 0.2.0:
    is_raw: Mapped[bool] = mapped_column(default=False, server_default=false())
    knowledge_version: Mapped[int] = mapped_column(default=0)
