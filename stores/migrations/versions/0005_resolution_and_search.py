"""How conversations ended, and their full-text index. The code fills both, as for any changed conversation."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("conversations", sa.Column("change_id", sa.Text(), server_default="new"))
    op.create_index("ix_conversations_change_id", "conversations", ["change_id"])
    op.add_column("messages", sa.Column("talk", sa.Text()))
    op.add_column("messages", sa.Column("partial", sa.Boolean(), nullable=False, server_default=sa.false()))
    _copy_talk_from_traces()
    _mark_partial_replies()
    _create_digests()
    if op.get_context().dialect.name == "postgresql":
        _index_on_postgres()
    else:
        _index_on_sqlite()


def _copy_talk_from_traces() -> None:
    """A message was small talk, or a complaint, if the gate planned no call for it."""
    trace = sa.column("trace", sa.JSON())
    intent, call = (trace[("plan", name, 0)].as_string() for name in ("intents", "calls"))
    messages = sa.table("messages", trace, sa.column("talk"))
    op.execute(messages.update().where(intent.is_not(None), call.is_(None)).values(talk=intent))


def _mark_partial_replies() -> None:
    op.execute("""UPDATE messages SET partial = TRUE WHERE (conversation_id, position) IN (
        SELECT conversation_id, position + 1 FROM messages WHERE unanswered)""")


def _create_digests() -> None:
    op.create_table(
        "digests",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("conversation_id", sa.Text(), nullable=False),
        sa.Column("customer_id", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("ended_at", sa.DateTime(), nullable=False),
        sa.Column("closed", sa.Boolean(), nullable=False),
        sa.Column("resolution", sa.Text()),
        sa.Column("topic", sa.Text(), nullable=False),
        sa.Column("outcomes", sa.Text(), nullable=False),
        sa.Column("ratings", sa.Text(), nullable=False),
        sa.Column("replies", sa.Integer(), nullable=False),
        sa.Column("cached", sa.Integer(), nullable=False),
        sa.Column("tokens", sa.Integer(), nullable=False),
        sa.Column("cost", sa.Double(), nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("words", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["conversation_id"], ["conversations.id"], name="fk_digests_conversation_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["customer_id"], ["customers.id"], name="fk_digests_customer_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_digests"),
        sa.UniqueConstraint("conversation_id", name="uq_digests_conversation_id"),
    )
    for column in ("customer_id", "created_at", "ended_at"):
        op.create_index(f"ix_digests_{column}", "digests", [column])


def _index_on_postgres() -> None:
    # No GIN index: `@@` is not leakproof, so PostgreSQL would not use one under row-level security.
    op.execute("""ALTER TABLE digests ADD lexemes tsvector
        GENERATED ALWAYS AS (array_to_tsvector(string_to_array(words, ' '))) STORED""")
    scope = "current_setting('frontdesk.scope', true)"
    op.execute("ALTER TABLE digests ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
    op.execute(f"CREATE POLICY in_scope ON digests USING ({scope} IN (customer_id, '*'))")


def _index_on_sqlite() -> None:
    # Without positions the index is small, and so quick to rewrite after an erasure.
    op.execute("""CREATE VIRTUAL TABLE digest_search USING fts5(
        words, content=digests, content_rowid=id, tokenize=ascii, detail=none, columnsize=0)""")
    add = "INSERT INTO digest_search(rowid, words) VALUES (new.id, new.words);"
    remove = "INSERT INTO digest_search(digest_search, rowid, words) VALUES ('delete', old.id, old.words);"
    op.execute(f"CREATE TRIGGER digest_added AFTER INSERT ON digests BEGIN {add} END")
    op.execute(f"CREATE TRIGGER digest_deleted AFTER DELETE ON digests BEGIN {remove} END")
    op.execute(f"""CREATE TRIGGER digest_changed AFTER UPDATE ON digests WHEN old.words != new.words
        BEGIN {remove} {add} END""")
