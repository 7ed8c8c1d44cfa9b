"""What a correction is written for: a customer's question, and the reply that it got."""

from dataclasses import dataclass

from sqlalchemy import select

from agent.corrections.published import MAX_QUESTION
from agent.improving.details import Details
from agent.knowledge.search import Knowledge
from agent.language.quoting import new_text
from agent.reports.unanswered import gaps
from stores.audiences import Attributes
from stores.errors import NotFound
from stores.index import Index
from stores.sql import Database
from stores.tables import Conversation, Customer, Message
from stores.text import shorten


@dataclass(frozen=True)
class Occasion:
    conversation_id: str
    question: str
    masked: str  # the question without the customer's details, since a correction's is published
    reply: Message | None
    attributes: Attributes
    alike: list[str]  # other unanswered questions, which may or may not ask the same


def occasion_of(database: Database, index: Index, knowledge: Knowledge, message_id: str) -> Occasion:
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
        name = session.get_one(Customer, message.customer_id).name
        attributes = session.get_one(Conversation, message.conversation_id).attributes
    details = Details(index.embedder(), knowledge.vocabulary(index.state()), name)
    text = shorten(" ".join(new_text(question.content).split()), MAX_QUESTION)
    groups = gaps(database, index, knowledge) if question.unanswered else []
    others = [
        each for gap in groups if question.id in gap.message_ids for each in (gap.question, *gap.wordings)
    ]
    # A wording is kept after its customer is erased, so one with personal details is not offered.
    alike = [each for each in others if each != text and details.masked(each) == each]
    reply = None if message.role == "user" else message
    return Occasion(message.conversation_id, text, details.masked(text), reply, attributes, alike)
