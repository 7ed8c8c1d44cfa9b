"""Customers' names, satisfaction, imported tickets, the feed of changes, and pages that an admin removed."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    columns: tuple[tuple[str, str, sa.types.TypeEngine[Any]], ...] = (
        ("customers", "full_name", sa.Text()),
        ("customers", "email", sa.Text()),
        ("customers", "plain_name", sa.Text()),
        ("customers", "left_address", sa.Text()),
        ("messages", "rated_at", sa.DateTime()),
        ("messages", "searched_version", sa.Integer()),
        ("tickets", "satisfaction", sa.Integer()),
        ("tickets", "satisfaction_comment", sa.Text()),
        ("tickets", "external_id", sa.Text()),
        *((table, "feed_number", sa.BigInteger()) for table in ("messages", "tickets", "digests")),
    )
    for table, name, kind in columns:
        op.add_column(table, sa.Column(name, kind))
    op.add_column(
        "tickets", sa.Column("was_called_overdue", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    for table, name in (("sources", "left_out"), ("customers", "former_ids")):
        op.add_column(table, sa.Column(name, sa.JSON(), nullable=False, server_default="[]"))
    op.drop_column("digests", "replies")

    op.create_index("ix_customers_left_address", "customers", ["left_address"])
    was_imported = sa.text("external_id IS NOT NULL")
    op.create_index(
        "ix_tickets_external_id", "tickets", ["external_id"], unique=True, sqlite_where=was_imported
    )
    for table in ("tickets", "digests"):
        op.create_index(f"ix_{table}_feed_number", table, ["feed_number"])
    was_rated = sa.text("rated_at IS NOT NULL")
    op.create_index(
        "ix_messages_feed_number",
        "messages",
        ["feed_number"],
        sqlite_where=was_rated,
        postgresql_where=was_rated,
    )

    op.execute("UPDATE messages SET rated_at = created_at WHERE rating IS NOT NULL")
    op.execute("""UPDATE customers SET left_address = (
        SELECT lower(email) FROM tickets WHERE customer_id = customers.id AND email IS NOT NULL
        ORDER BY created_at DESC LIMIT 1) WHERE id IN (SELECT customer_id FROM tickets)""")
    _note_senders()


def _note_senders() -> None:
    """A sender is named "mailto:ADDRESS", or "mailto:ADDRESS (THREAD)"."""
    customers = sa.table("customers", *map(sa.column, ("id", "name", "anonymous", "left_address")))
    senders = sa.select(customers).where(customers.c.anonymous, customers.c.name.startswith("mailto:"))
    for row in op.get_bind().execute(senders).all():
        address = row.name.removeprefix("mailto:").partition(" (")[0]
        noted = customers.update().where(customers.c.id == row.id)
        op.execute(noted.values(left_address=None if address == "unknown@invalid" else address))
