"""Files that a customer adds to one conversation. They never join the shared knowledge."""

from collections.abc import Callable
from pathlib import PurePosixPath

from sqlalchemy import select
from sqlalchemy.orm import undefer

from agent.conversations.transcript import find_conversation
from agent.language.secrets import masked
from stores.errors import InvalidInput, NotFound, TooLarge, Unreadable
from stores.sql import Database
from stores.tables import Attachment
from stores.text import has_control_character

MAX_ATTACHMENT_BYTES = 5 * 2**20
MOST_ATTACHMENTS = 10
READ_CHARACTERS = 50_000  # half from each end
PICTURES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg"}
READ_AS = {".txt": ".txt", ".log": ".txt", ".md": ".txt", ".csv": ".txt", ".pdf": ".pdf"}
SUFFIXES = [*READ_AS, *PICTURES]


class Attachments:
    def __init__(self, database: Database, read_text: Callable[[str, bytes], str]) -> None:
        self._database = database
        self._read_text = read_text

    def add(self, scope: str, conversation_id: str, name: str, content: bytes) -> tuple[Attachment, str]:
        """Also returns why the assistant cannot read it, if so. People still can."""
        suffix = PurePosixPath(name).suffix.lower()
        if suffix not in SUFFIXES or has_control_character(name) or not content:
            raise InvalidInput(
                f"Attach a file of one of these types, and not an empty one: {', '.join(SUFFIXES)}."
            )
        self._database.check_room(len(content))
        with self._database.customer(scope) as session:
            customer_id = find_conversation(session, conversation_id).customer_id
        text, note = "", "The assistant cannot see pictures."
        if suffix in READ_AS:
            try:
                text, note = self._read_text(READ_AS[suffix], content), ""
            except Unreadable as error:
                note = f"The assistant cannot read it. {error}"
        if len(text) > READ_CHARACTERS:
            text = f"{text[: READ_CHARACTERS // 2]}\n{text[-READ_CHARACTERS // 2 :]}"
            note = "The assistant reads only its beginning and its end."
        with self._database.locked_customer(customer_id) as session:
            others = select(Attachment.id).where(Attachment.conversation_id == conversation_id)
            if len(session.scalars(others).all()) >= MOST_ATTACHMENTS:
                raise TooLarge(f"A conversation may have {MOST_ATTACHMENTS} attachments.")
            attachment = Attachment(
                customer_id=customer_id,
                conversation_id=conversation_id,
                name=name,
                content=content,
                text=masked(text),
            )
            session.add(attachment)
        return attachment, note

    def of(self, scope: str, conversation_id: str) -> list[Attachment]:
        listed = select(Attachment).where(Attachment.conversation_id == conversation_id)
        with self._database.customer(scope) as session:
            return list(session.scalars(listed.order_by(Attachment.created_at)))

    def get(self, scope: str, attachment_id: str) -> Attachment:
        with self._database.customer(scope) as session:
            if attachment := session.get(Attachment, attachment_id, options=[undefer(Attachment.content)]):
                return attachment
        raise NotFound("No such attachment.")
