"""Tickets that a team shares: their times and tags, private notes, drafts and saved replies."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for column in (
        sa.Column("waiting_since", sa.DateTime()),
        sa.Column("first_reply_at", sa.DateTime()),
        sa.Column("unread", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("tags", sa.JSON(), nullable=False, server_default="[]"),
        sa.Column("resolution", sa.Text()),
    ):
        op.add_column("tickets", column)
    op.create_index("ix_tickets_created_at", "tickets", ["created_at"])
    _copy_times_from_messages()

    _create_for_tickets(
        "ticket_notes",
        sa.Column("author", sa.Text()),
        sa.Column("text", sa.Text(), nullable=False),
    )
    _create_for_tickets(
        "suggestions",
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("citations", sa.JSON(), nullable=False),
        sa.Column("fate", sa.Text()),
    )
    op.create_index("ix_suggestions_created_at", "suggestions", ["created_at"])
    op.create_table(
        "saved_replies",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_saved_replies"),
        sa.UniqueConstraint("name", name="uq_saved_replies_name"),
    )


def _create_for_tickets(table: str, *columns: sa.Column[Any]) -> None:
    op.create_table(
        table,
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("ticket_id", sa.Text(), nullable=False),
        sa.Column("customer_id", sa.Text(), nullable=False),
        *columns,
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["ticket_id"], ["tickets.id"], name=f"fk_{table}_ticket_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["customer_id"], ["customers.id"], name=f"fk_{table}_customer_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=f"pk_{table}"),
    )
    for column in ("ticket_id", "customer_id"):
        op.create_index(f"ix_{table}_{column}", table, [column])
    if op.get_context().dialect.name == "postgresql":
        scope = "current_setting('frontdesk.scope', true)"
        op.execute(f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
        op.execute(f"CREATE POLICY in_scope ON {table} USING ({scope} IN (customer_id, '*'))")


def _copy_times_from_messages() -> None:
    said = "FROM messages WHERE conversation_id = tickets.conversation_id"
    replies = f"""{said} AND role = 'operator' AND created_at >= tickets.created_at
        AND (tickets.ended_at IS NULL OR created_at <= tickets.ended_at)"""
    since_the_last_reply = f"{said} AND role = 'user' AND position > (SELECT max(position) {replies})"
    op.execute(f"UPDATE tickets SET first_reply_at = (SELECT min(created_at) {replies})")
    op.execute(f"""
        UPDATE tickets SET waiting_since = CASE
            WHEN first_reply_at IS NULL THEN created_at
            ELSE (SELECT min(created_at) {since_the_last_reply})
        END WHERE ended_at IS NULL""")
