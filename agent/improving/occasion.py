"""What a correction is written for: a customer's question, and the reply that it got."""

from dataclasses import dataclass

from sqlalchemy import select

from agent.knowledge.corrections import MAX_QUESTION
from agent.language.quoting import new_text
from agent.reports.unanswered import gaps
from stores.errors import NotFound
from stores.index import Index
from stores.sql import Database
from stores.tables import Message
from stores.text import shorten


@dataclass(frozen=True)
class Occasion:
    conversation_id: str
    question: str
    reply: Message | None
    alike: list[str]  # other unanswered questions, which may or may not ask the same


def occasion_of(database: Database, index: Index, message_id: str) -> Occasion:
    """The id is of a reply, or of the customer's message."""
    with database.staff() as session:
        if not (message := session.get(Message, message_id)):
            raise NotFound("No such message.")
        asked = select(Message).where(
            Message.conversation_id == message.conversation_id,
            Message.position <= message.position,
            Message.role == "user",
        )
        if not (question := session.scalar(asked.order_by(Message.position.desc()).limit(1))):
            raise NotFound("No question came before that message.")
    text = shorten(" ".join(new_text(question.content).split()), MAX_QUESTION)
    groups = (
        gap
        for gap in (gaps(database, index) if question.unanswered else [])
        if question.id in gap.message_ids
    )
    alike = [each for gap in groups for each in (gap.question, *gap.wordings) if each != text]
    return Occasion(message.conversation_id, text, None if message.role == "user" else message, alike)
