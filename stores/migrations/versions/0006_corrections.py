"""Corrections, proposals and saved questions."""

import re

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

PUBLISHED_ANSWER = re.compile(r"answers/[^/]*-[0-9a-f]{6}\.md")  # as the console has always named them


def upgrade() -> None:
    op.add_column("documents", sa.Column("wordings", sa.JSON()))
    documents = sa.table(
        "documents", sa.column("name"), sa.column("source_id"), sa.column("wordings", sa.JSON())
    )
    uploaded = op.get_bind().scalars(sa.select(documents.c.name).where(documents.c.source_id.is_(None))).all()
    for name in filter(PUBLISHED_ANSWER.fullmatch, uploaded):
        op.execute(documents.update().where(documents.c.name == name).values(wordings=[]))

    op.create_table(
        "proposals",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("conversation_id", sa.Text(), nullable=False),
        sa.Column("customer_id", sa.Text(), nullable=False),
        sa.Column("ticket_id", sa.Text(), nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("by_model", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        _belongs_to("proposals", "conversation"),
        _belongs_to("proposals", "customer"),
        sa.PrimaryKeyConstraint("id", name="pk_proposals"),
        sa.UniqueConstraint("ticket_id", name="uq_proposals_ticket_id"),
    )
    for column in ("conversation_id", "customer_id"):
        op.create_index(f"ix_proposals_{column}", "proposals", [column])
    if op.get_context().dialect.name == "postgresql":
        scope = "current_setting('frontdesk.scope', true)"
        op.execute("ALTER TABLE proposals ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
        op.execute(f"CREATE POLICY in_scope ON proposals USING ({scope} IN (customer_id, '*'))")

    op.create_table(
        "saved_questions",
        sa.Column("document_id", sa.Text(), nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("is_due", sa.Boolean(), nullable=False),
        sa.Column("asked_at", sa.DateTime()),
        *(sa.Column(name, sa.Text()) for name in ("mark", "reply", "mark_before", "reply_before")),
        _belongs_to("saved_questions", "document"),
        sa.PrimaryKeyConstraint("document_id", "question", name="pk_saved_questions"),
    )


def _belongs_to(table: str, owner: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        [f"{owner}_id"], [f"{owner}s.id"], name=f"fk_{table}_{owner}_id", ondelete="CASCADE"
    )
