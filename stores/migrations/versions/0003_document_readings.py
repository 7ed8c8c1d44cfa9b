"""A document records how it was read and where its links led. A source records which documents it lists."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("documents", sa.Column("warnings", sa.JSON(), nullable=False, server_default="[]"))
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
    op.add_column(
        "documents", sa.Column("unfinished_readings", sa.Integer(), nullable=False, server_default="0")
    )
    op.add_column("sources", sa.Column("link_base", sa.Text()))
    op.add_column("sources", sa.Column("names", sa.JSON()))
    sources = sa.table(
        "sources", sa.column("id"), sa.column("report", sa.JSON()), sa.column("names", sa.JSON())
    )
    for source_id, report in op.get_bind().execute(sa.select(sources.c.id, sources.c.report)).all():
        names = [name for change, listed in report.items() if change != "removed" for name in listed]
        op.execute(sources.update().where(sources.c.id == source_id).values(names=names))
