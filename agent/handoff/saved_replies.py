"""Replies that the team writes once and uses often."""

from sqlalchemy import delete, func, select

from agent.conversations.transcript import clean_message
from agent.handoff.notes import as_tag
from stores.errors import InvalidInput
from stores.sql import Database
from stores.tables import SavedReply

MOST_REPLIES, LONGEST_NAME, LONGEST_TEXT = 200, 40, 4000


def saved_replies(database: Database) -> list[SavedReply]:
    with database.no_customer() as session:
        return list(session.scalars(select(SavedReply).order_by(SavedReply.name)))


def save_reply(database: Database, name: str, text: str) -> None:
    """It replaces one of the same name."""
    name = as_tag(name)
    if not (0 < len(name) <= LONGEST_NAME and len(text) <= LONGEST_TEXT):
        raise InvalidInput(
            f"Give a name of 1 to {LONGEST_NAME} characters, and at most {LONGEST_TEXT:,} of text."
        )
    row = database.insert(SavedReply).values(name=name, text=clean_message("operator", text))
    with database.no_customer() as session:
        if session.execute(select(func.count()).where(SavedReply.name != name)).scalar_one() >= MOST_REPLIES:
            raise InvalidInput(f"A team may have {MOST_REPLIES} saved replies. Delete one first.")
        session.execute(row.on_conflict_do_update(index_elements=["name"], set_={"text": row.excluded.text}))


def delete_reply(database: Database, name: str) -> None:
    with database.no_customer() as session:
        session.execute(delete(SavedReply).where(SavedReply.name == name))
