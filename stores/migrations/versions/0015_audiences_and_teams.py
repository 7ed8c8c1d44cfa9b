"""Attributes, audiences, brands and teams."""

import re
from io import BytesIO
from zipfile import ZipFile

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"

TEXTS = (".md", ".mdx", ".markdown", ".txt", ".json", ".jsonl", ".csv", ".tsv")
HTML = (".html", ".htm")
PACKED = (".zip", ".eml", ".msg", ".xlsx", ".xls")
_RESTRICTION = re.compile(
    rb"""(?im)(?:^|[\r{,;|\t])[ "']*(?:audiences?|private|internal|visibility)[ "']*(?:[:=,;|\t\r]|$)"""
)


def upgrade() -> None:
    for table, name in (
        ("sources", "audience"),
        *(("documents", name) for name in ("audience", "own_audience", "full_audience")),
    ):
        op.add_column(table, sa.Column(name, sa.Text(), nullable=False, server_default=""))
    op.add_column("conversations", sa.Column("attributes", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("digests", sa.Column("brand", sa.Text()))
    op.add_column("tickets", sa.Column("team", sa.Text()))
    op.create_table(
        "former_audiences",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("audience", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_former_audiences"),
    )
    _create_teams()
    _close_restricted_pages()


def _create_teams() -> None:
    op.create_table(
        "teams",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("members", sa.JSON(), nullable=False),
        sa.Column("email", sa.Text()),
        sa.Column("webhook_url", sa.Text()),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_teams"),
        sa.UniqueConstraint("name", name="uq_teams_name"),
    )
    op.create_table(
        "routing_rules",
        *(
            sa.Column(name, sa.Text(), nullable=False)
            for name in ("id", "team_id", "topic", "brand", "language", "attributes")
        ),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["team_id"], ["teams.id"], name="fk_routing_rules_team_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_routing_rules"),
    )
    op.create_index("ix_routing_rules_team_id", "routing_rules", ["team_id"])


def _close_restricted_pages() -> None:
    """A page that may name an audience is for staff alone, until it has been read again."""
    names = ("id", "suffix", "content", "own_audience", "full_audience", "read_version")
    documents, connection = sa.table("documents", *map(sa.column, names)), op.get_bind()
    listed = sa.select(documents.c.id, documents.c.suffix).where(
        documents.c.suffix.in_(TEXTS + HTML + PACKED)
    )
    for row in connection.execute(listed).all():
        content = connection.scalars(sa.select(documents.c.content).where(documents.c.id == row.id)).one()
        if _may_be_restricted(row.suffix, bytes(content)):
            closed = documents.update().where(documents.c.id == row.id)
            op.execute(closed.values(own_audience="staff", full_audience="staff", read_version=0))
    op.execute("UPDATE index_state SET knowledge_version = knowledge_version + 1")  # for the cached answers


def _may_be_restricted(name: str, content: bytes) -> bool:
    if name.endswith(HTML):
        return b"---" in content.replace(b"\0", b"").partition(b"<")[0]
    if name.endswith(TEXTS):
        return bool(
            _RESTRICTION.search(content.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe"))
        )  # UTF-16 too
    if not name.endswith(".zip"):
        return True
    try:
        archive = ZipFile(BytesIO(content))
        names = archive.namelist()
        return any(name.lower().endswith(PACKED) for name in names) or any(
            _may_be_restricted(name.lower(), archive.open(name).read(2**25))
            for name in names
            if name.lower().endswith(TEXTS + HTML)
        )
    except Exception:  # however it is damaged, it must not stop the upgrade
        return True
