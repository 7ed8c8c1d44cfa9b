"""A customer's own list of conversations, and the replies that are unread or still to come."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ScalarSelect, exists, func, select

from agent.conversations.transcript import WITH_PEOPLE, find_conversation
from agent.events import Outcome
from agent.language.markup import without_bold, without_markup
from stores.sql import Database
from stores.tables import Conversation, Message, Ticket, now
from stores.text import shorten

REPLYING = ("assistant", "operator")
LINE_CHARACTERS = 120


@dataclass(frozen=True)
class Overview:
    id: str
    title: str  # the customer's first words
    preview: str  # the last words of anyone
    updated_at: datetime
    ticket: str | None  # open or claimed, while it is with people
    unread: int


def recent_conversations(database: Database, customer_id: str, limit: int) -> list[Overview]:
    """Those with people first, so that no limit hides them, and then the newest."""
    start = select(func.substr(Message.content, 1, 4 * LINE_CHARACTERS)).where(
        Message.conversation_id == Conversation.id
    )
    first = start.where(Message.role == "user").order_by(Message.position).limit(1).scalar_subquery()
    latest = start.order_by(Message.position.desc()).limit(1)
    last, last_role = latest.scalar_subquery(), latest.with_only_columns(Message.role).scalar_subquery()
    active = Ticket.conversation_id == Conversation.id, Ticket.status.in_(WITH_PEOPLE)
    status = select(Ticket.status).where(*active).limit(1).scalar_subquery()
    listed = (
        select(Conversation.id, first, last, last_role, Conversation.updated_at, status, _unread())
        .where(Conversation.channel.is_(None), first.is_not(None))
        .order_by(status.is_(None), Conversation.updated_at.desc())
    )
    with database.customer(customer_id) as session:
        rows = session.execute(listed.limit(limit)).all()
    return [
        Overview(id_, _line(title, "user"), _line(preview, role), updated_at, ticket, unread)
        for id_, title, preview, role, updated_at, ticket, unread in rows
    ]


def count_unread(database: Database, scope: str, conversation_id: str) -> int:
    with database.customer(scope) as session:
        counted = select(_unread()).select_from(Conversation).where(Conversation.id == conversation_id)
        return session.scalar(counted) or 0


def is_being_answered(database: Database, scope: str, conversation_id: str) -> bool:
    waiting = exists().where(Message.conversation_id == conversation_id, Message.answering_until > now())
    with database.customer(scope) as session:
        return bool(session.scalar(select(waiting)))


def mark_read(database: Database, scope: str, conversation_id: str, position: int) -> int:
    """Returns how far it has been read, which never goes back, nor past the end."""
    with database.customer(scope) as session:
        conversation = find_conversation(session, conversation_id)
        conversation.read_position = max(
            conversation.read_position, min(position, conversation.last_position)
        )
        return conversation.read_position


def _unread() -> ScalarSelect[int]:
    """Only replies after a handoff can be unread. Earlier ones were shown as they were written."""
    follows_a_handoff = (
        exists()
        .where(Ticket.conversation_id == Message.conversation_id, Ticket.created_at <= Message.created_at)
        .correlate(Message)
    )
    replies = select(func.count(Message.id)).where(
        Message.conversation_id == Conversation.id,
        Message.position > Conversation.read_position,
        Message.role.in_(REPLYING),
        Message.outcome.is_distinct_from(Outcome.ESCALATED.value),
        follows_a_handoff,
    )
    return replies.scalar_subquery()


def _line(text: str, role: str) -> str:
    lines = map(without_markup, text.splitlines()) if role == "assistant" else without_bold(text).split()
    return shorten(" ".join(filter(None, lines)), LINE_CHARACTERS)
