"""Operators' accounts, their credentials, and the audit log."""

from datetime import datetime

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from stores.tables.base import Row, Table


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
