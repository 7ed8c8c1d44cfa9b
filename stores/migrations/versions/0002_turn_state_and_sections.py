"""A turn's state moves from its trace into columns, and documents keep their sections whole."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for column in (
        sa.Column("awaits", sa.Text()),
        sa.Column("cache", sa.Text()),
        sa.Column("usage", sa.JSON()),
        sa.Column("model_failed", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("left_to_people", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("learned", sa.JSON()),
        sa.Column("deliveries", sa.Integer(), nullable=False, server_default="0"),
    ):
        op.add_column("messages", column)
    _copy_state_from_traces()

    op.add_column("cached_answers", sa.Column("making", sa.JSON()))
    op.add_column(
        "cached_answers", sa.Column("withdrawn", sa.Boolean(), nullable=False, server_default=sa.false())
    )

    op.create_table(
        "sections",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("document_id", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("headings", sa.Text(), nullable=False),
        sa.Column("page", sa.Integer()),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["document_id"], ["documents.id"], name="fk_sections_document_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_sections"),
    )
    op.create_index("ix_sections_document_id", "sections", ["document_id"])
    op.add_column("chunks", sa.Column("section_id", sa.Text()))


def _copy_state_from_traces() -> None:
    trace = sa.column("trace", sa.JSON())
    copies = {  # each column, with the key that it comes from and its value
        "cache": ("cache", trace["cache"].as_string()),
        "usage": ("usage", trace["usage"]),
        "model_failed": ("model_error", sa.true()),
        "left_to_people": ("left_to_people", sa.true()),
        "learned": ("learned", trace["learned"]),
        "deliveries": ("relayed", trace["relayed"].as_integer()),
    }
    messages = sa.table("messages", trace, *map(sa.column, copies))
    for column, (key, value) in copies.items():
        op.execute(messages.update().where(trace[key].as_string().is_not(None)).values({column: value}))
