"""A document records how it was read: by which version, with what warnings, and where its links led."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("documents", sa.Column("warnings", sa.JSON()))
    op.add_column("documents", sa.Column("read_version", sa.Integer(), nullable=False, server_default="0"))
    op.create_table(
        "document_links",
        sa.Column("document_id", sa.Text(), nullable=False),
        sa.Column("target", sa.Text(), nullable=False),
        sa.Column("address", sa.Text()),
        sa.ForeignKeyConstraint(
            ["document_id"], ["documents.id"], name="fk_document_links_document_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("document_id", "target", name="pk_document_links"),
    )
