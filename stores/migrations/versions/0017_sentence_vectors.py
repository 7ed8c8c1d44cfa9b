"""The vectors of each place's sentences. The ingest service fills them in."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.add_column("sections", sa.Column("embedded_by", sa.Text()))
    op.add_column("sections", sa.Column("vectors", sa.LargeBinary()))
    op.create_index("ix_sections_embedded_by", "sections", ["embedded_by"])
