"""Operators' accounts, their credentials and teams, and the audit log."""

from datetime import datetime
from typing import Any

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from stores.tables.base import Row, Table, belongs_to


class Operator(Row):
    __tablename__ = "operators"

    name: Mapped[str] = mapped_column(unique=True)
    role: Mapped[str]  # admin or agent
    password: Mapped[str | None]  # a salted hash
    subject: Mapped[str | None]  # their id at the OIDC provider
    revoked: Mapped[bool] = mapped_column(default=False)

    @property
    def has_joined(self) -> bool:
        return bool(self.password or self.subject) and not self.revoked


class Team(Row):
    __tablename__ = "teams"

    name: Mapped[str] = mapped_column(unique=True)
    members: Mapped[list[Any]]  # names of accounts
    email: Mapped[str | None]
    webhook_url: Mapped[str | None]


class RoutingRule(Row):
    """A handoff goes to the team of the first rule that it fits. An empty part fits any."""

    __tablename__ = "routing_rules"

    team_id: Mapped[str] = belongs_to("teams")
    position: Mapped[int]
    topic: Mapped[str]
    brand: Mapped[str]
    language: Mapped[str]
    attributes: Mapped[str]  # written as an audience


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
