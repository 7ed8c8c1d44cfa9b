"""The choices that a reply offers, and a correction's question and answer as columns."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    for table in ("messages", "cached_answers"):
        op.add_column(table, sa.Column("choices", sa.JSON(), nullable=False, server_default="[]"))
    for name in ("question", "answer"):
        op.add_column("documents", sa.Column(name, sa.Text()))
    documents = sa.table(
        "documents",
        *map(sa.column, ("id", "name", "wordings", "question", "answer")),
        sa.column("content", sa.LargeBinary),
    )
    corrections = sa.select(documents.c.id, documents.c.content).where(
        documents.c.name.startswith("answers/"), documents.c.wordings.is_not(None)
    )
    for id_, content in op.get_bind().execute(corrections).all():
        heading, _, rest = content.decode(errors="replace").replace("\0", "").partition("\n")
        question, answer = heading.removeprefix("# ").strip(), rest.replace("\r\n", "\n").strip()
        # An upload may have replaced it with something else, which stays a plain document.
        if heading.startswith("# ") and 0 < len(question) <= 400 and 0 < len(answer) <= 6000:
            op.execute(
                documents.update().where(documents.c.id == id_).values(question=question, answer=answer)
            )
