"""Sections that hold no answer, the site's name in titles, and how an index's vectors were made."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column(
        "sections", sa.Column("is_signpost", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("documents", sa.Column("title", sa.Text()))
    op.add_column("documents", sa.Column("site_name", sa.Text()))
    op.add_column("index_state", sa.Column("is_raw", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute(sa.table("index_state", sa.column("is_raw")).update().values(is_raw=sa.true()))
