"""How far a customer has read each conversation."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column(
        "conversations", sa.Column("read_position", sa.Integer(), nullable=False, server_default="0")
    )
    # Or every reply of the past would come back as news.
    op.execute(
        "UPDATE conversations SET read_position = last_position"
        " WHERE id NOT IN (SELECT conversation_id FROM tickets WHERE status IN ('open', 'claimed'))"
    )
