"""Who may see a memory, confirmed addresses, sources under roots, deleted memories and unknown prices."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    for table, name in (
        ("tickets", "email_is_confirmed"),
        ("sources", "needs_a_root"),
        ("digests", "has_unpriced_calls"),
    ):
        op.add_column(table, sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("memories", sa.Column("public_text", sa.Text()))
    _mark_staff_notes()
    op.execute(
        "INSERT INTO erasures (id, created_at) SELECT id, coalesce(ended_at, created_at) FROM memories "
        "WHERE status = 'deleted' AND topic != 'expired'"
    )
    op.execute("UPDATE conversations SET change_id = 'new'")  # bare thanks no longer confirm


def _mark_staff_notes() -> None:
    """They were told by their wording, which a later version of one may have lost."""
    names = ("id", "text", "topic", "source", "superseded_by", "public_text")
    memories = sa.table("memories", *map(sa.column, names))
    by_staff = sa.select(memories).where(memories.c.source == "staff")
    rows = {row.id: row for row in op.get_bind().execute(by_staff)}
    for row in list(rows.values()):
        matter, has_a_note, _ = row.text.partition(" Outcome: ")
        version = row if has_a_note and row.topic == "resolved" else None
        while version:
            marked = memories.update().where(memories.c.id == version.id)
            op.execute(marked.values(public_text=matter))
            version = rows.get(version.superseded_by)
