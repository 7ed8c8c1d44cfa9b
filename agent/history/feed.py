"""Conversations, tickets and ratings that have changed since a cursor.

A change clears its row's number, and a reader numbers the rows that have none. Times would not do: a row that is
committed late would fall behind a cursor that had passed its time.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import ColumnElement, select, tuple_, update
from sqlalchemy.orm import Session

from agent.conversations.digests import RESOLUTION_SO_FAR, Digests
from agent.conversations.transcript import messages_of
from agent.customers.names import display_name
from stores.errors import InvalidInput
from stores.tables import Conversation, Customer, Digest, Message, SharedValue, Ticket

Kind = Literal["conversations", "tickets", "ratings"]

LAST_NUMBER = "feed_number"
TABLES: dict[Kind, tuple[Any, Any, list[ColumnElement[bool]]]] = {  # with each row's id, and which rows count
    "conversations": (Digest, Digest.conversation_id, []),
    "tickets": (Ticket, Ticket.id, []),
    "ratings": (Message, Message.id, [Message.rated_at.is_not(None)]),
}
TICKET_FIELDS = (
    *(
        "conversation_id",
        "external_id",
        "status",
        "reason",
        "summary",
        "resolution",
        "claimed_by",
        "team",
        "tags",
    ),
    *("email", "satisfaction", "satisfaction_comment", "created_at", "first_reply_at", "ended_at"),
)
MESSAGE_FIELDS = ("id", "role", "author", "content", "outcome", "rating", "created_at")


@dataclass(frozen=True)
class Changes:
    rows: list[dict[str, Any]]
    next: str
    more: bool


def changes_after(digests: Digests, kind: Kind, cursor: str, limit: int) -> Changes:
    table, key, wanted = TABLES[kind]
    number, _, last_id = (cursor or "0_").partition("_")
    if not (number.isascii() and number.isdigit() and len(number) < 19):
        raise InvalidInput("`after` takes the `next` of an earlier page.")
    digests.catch_up()
    _number_new_changes(digests, table, key, wanted)
    later = select(table, key, Customer).join(Customer, Customer.id == table.customer_id)
    later = later.where(*wanted, tuple_(table.feed_number, key) > (int(number), last_id))
    with digests.database.staff() as session:
        found = session.execute(later.order_by(table.feed_number, key).limit(limit + 1)).all()
        rows = [
            {"id": id_, **_who(customer), **_described(session, row)} for row, id_, customer in found[:limit]
        ]
    for row, id_, _ in found[:limit][-1:]:
        cursor = f"{row.feed_number}_{id_}"
    return Changes(rows, cursor or "0_", len(found) > limit)


def _number_new_changes(digests: Digests, table: Any, key: Any, wanted: list[ColumnElement[bool]]) -> None:
    first = digests.database.insert(SharedValue).values(name=LAST_NUMBER, value="0")
    unnumbered = select(key).where(*wanted, table.feed_number.is_(None)).with_for_update(skip_locked=True)
    with digests.database.staff() as session:
        session.execute(first.on_conflict_do_nothing())
        last = session.get_one(SharedValue, LAST_NUMBER, with_for_update=True)
        number = max(int(last.value) + 1, time.time_ns() // 1000)  # the clock is still ahead after a restore
        last.value = str(number)
        session.execute(update(table).where(key.in_(unnumbered.correlate(None))).values(feed_number=number))


def _who(customer: Customer) -> dict[str, Any]:
    return {
        "customer": customer.name,
        "customer_name": display_name(customer),
        "internal_customer_id": customer.id,
    }


def _described(session: Session, row: Digest | Ticket | Message) -> dict[str, Any]:
    if isinstance(row, Ticket):
        return _fields(row, TICKET_FIELDS)
    if isinstance(row, Message):
        return _fields(row, ("conversation_id", "role", "author", "rating", "rated_at"))
    return _fields(row, ("created_at", "ended_at", "closed", "topic", "brand", "tokens")) | {
        "resolution": session.scalar(select(RESOLUTION_SO_FAR).where(Digest.id == row.id)),
        "attributes": session.scalar(
            select(Conversation.attributes).where(Conversation.id == row.conversation_id)
        ),
        "messages": [_fields(each, MESSAGE_FIELDS) for each in messages_of(session, row.conversation_id)],
    }


def _fields(row: object, names: Sequence[str]) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names}
