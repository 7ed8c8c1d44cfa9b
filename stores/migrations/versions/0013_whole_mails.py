"""A mail's whole text beside what is new in it, and the mails that were set aside."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("messages", sa.Column("original", sa.Text()))
    op.add_column("mails", sa.Column("set_aside", sa.Text()))
