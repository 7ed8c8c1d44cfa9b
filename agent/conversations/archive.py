"""Importing, closing and expiring conversations."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from sqlalchemy import delete, exists, select

from agent.conversations.transcript import (
    WITH_PEOPLE,
    Said,
    append,
    clean_message,
    find_conversation,
    request_learning,
    start_conversation,
)
from stores.sql import Database
from stores.tables import Conversation, Customer, Memory, Ticket, now

BATCH = 500


class Archive:
    def __init__(self, database: Database, keep: timedelta) -> None:
        self._database = database
        self._keep = keep
        self._has_deleted = False
        self._scrubbed_on: date | None = None

    def close(self, scope: str, conversation_id: str) -> int:
        """Returns the job that learns from it."""
        with self._database.customer(scope) as session:
            conversation = find_conversation(session, conversation_id)
            conversation.closed = True
            return request_learning(session, conversation)

    def bring_in(self, customer_id: str, messages: Sequence[Said], held_at: datetime) -> tuple[str, int]:
        """Store a past conversation. Returns its id, and the job that learns from it."""
        self._database.check_room()
        with self._database.locked_customer(customer_id) as session:
            conversation = start_conversation(session, customer_id)
            conversation.created_at, conversation.closed = held_at, True
            for place, (role, content) in enumerate(messages):
                moment = held_at + timedelta(milliseconds=place)
                append(session, conversation, role, clean_message(role, content), created_at=moment)
            return conversation.id, request_learning(session, conversation)

    def expire(self) -> None:
        """Messages, traces, attachments and tickets go with their conversation. Memories stay."""
        cutoff = now() - self._keep
        is_with_people = exists().where(
            Ticket.conversation_id == Conversation.id, Ticket.status.in_(WITH_PEOPLE)
        )
        is_over = Conversation.updated_at < cutoff, ~is_with_people
        old = select(Conversation.id).where(*is_over).limit(BATCH)
        while True:
            with self._database.staff() as session:
                if not (ids := session.scalars(old).all()):
                    break
                session.execute(delete(Conversation).where(Conversation.id.in_(ids), *is_over))
            self._has_deleted = True
        holds_nothing = (
            ~exists().where(Conversation.customer_id == Customer.id),
            ~exists().where(Memory.customer_id == Customer.id, (Memory.text != "") | ~Memory.indexed),
        )
        with self._database.staff() as session:
            session.execute(delete(Customer).where(Customer.active_at < cutoff, *holds_nothing))
        # Otherwise their words would stay in the text index. Writers wait for it, so once a day must do.
        if self._has_deleted and self._scrubbed_on != now().date():
            self._database.scrub()
            self._has_deleted, self._scrubbed_on = False, now().date()
