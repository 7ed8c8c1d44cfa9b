"""One small row for each conversation, to count and search by. It is made again whenever that changes.

A turn only marks its conversation. The worker catches up every few seconds, and so does whoever reads.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from threading import Lock
from typing import Any

from sqlalchemy import ColumnElement, and_, case, exists, func, null, or_, select, update
from sqlalchemy.orm import Session

from agent.conversations.resolution import Exchange, Resolution, standing_after
from agent.events import Outcome
from stores.audiences import brand_of
from stores.search import indexed
from stores.sql import Database
from stores.tables import Conversation, Customer, Digest, Message, Ticket, now
from stores.text import shorten

BATCH = 200
MOST_AWAITED = 5000  # a few seconds' work
QUESTION_CHARACTERS = 160
IS_REHEARSAL = and_(Customer.anonymous, Customer.name.startswith("rehearsal-"))
# Tickets are queried live, so that a report needs no new digest for them. An imported one is not the agent's doing.
_NEEDED_A_PERSON = exists().where(
    Ticket.conversation_id == Digest.conversation_id,
    Ticket.status != "withdrawn",
    Ticket.external_id.is_(None),
)
RESOLUTION_SO_FAR = case((_NEEDED_A_PERSON, Resolution.ESCALATED.value), else_=Digest.resolution)

_CHANGED = (
    select(
        *(Conversation.id, Conversation.customer_id, Conversation.change_id, Conversation.created_at),
        *(
            Conversation.closed,
            Conversation.last_position,
            Conversation.background_usage,
            Conversation.attributes,
        ),
        exists().where(Customer.id == Conversation.customer_id, IS_REHEARSAL).label("is_rehearsal"),
    )
    .where(Conversation.change_id.is_not(None))
    .order_by(Conversation.change_id)  # an upgrade or a restore leaves "new", which sorts after any UUID
    .limit(BATCH)
)
_MESSAGES = select(
    *(Message.conversation_id, Message.position, Message.role, Message.content, Message.created_at),
    *(Message.outcome, Message.talk, Message.awaits, Message.partial, Message.rating, Message.left_to_people),
    *(Message.citations, Message.rounds, Message.cache, Message.usage),
).order_by(Message.position)


class Digests:
    def __init__(self, database: Database, *, quiet_after: timedelta) -> None:
        self.database = database
        self._quiet_after = quiet_after
        self._one_at_a_time = Lock()  # only spares two threads from making the same batch

    def is_quiet(self) -> ColumnElement[bool]:
        return or_(Digest.closed, Digest.ended_at <= now() - self._quiet_after)

    def resolution(self) -> ColumnElement[Any]:
        """Null until it has gone quiet."""
        return case((self.is_quiet(), RESOLUTION_SO_FAR), else_=null())

    def catch_up(self) -> int:
        """Updates the digests before a read, unless the backlog is long. Returns how many are left to the worker."""
        marked = select(func.count()).where(Conversation.change_id.is_not(None))
        with self.database.staff() as session:
            backlog = session.scalars(marked).one()
        if backlog > MOST_AWAITED:
            self._make_a_batch()  # without the lock, which the busy worker rarely releases
            return backlog - BATCH
        if backlog:
            self.make_all()
        return 0

    def make_all(self) -> None:
        while True:
            with self._one_at_a_time:
                if not self._make_a_batch():
                    return

    def _make_a_batch(self) -> bool:
        """Returns whether there may be more. The slow part holds no lock in the database."""
        with self.database.staff() as session:
            if not (changed := session.execute(_CHANGED).all()):
                return False
            messages = defaultdict(list)
            of_these = Message.conversation_id.in_([each.id for each in changed])
            for message in session.execute(_MESSAGES.where(of_these)):
                messages[message.conversation_id].append(message)
        digests = [_digest(each, messages[each.id]) for each in changed if not each.is_rehearsal]
        with self.database.staff() as session:
            settled = _settle(session, changed)
            if rows := [each for each in digests if each["conversation_id"] in settled]:
                insert = self.database.insert(Digest)
                anew = {name: insert.excluded[name] for name in rows[0]}
                upsert = insert.on_conflict_do_update(index_elements=["conversation_id"], set_=anew)
                session.execute(upsert, rows)
        return len(changed) == BATCH or len(settled) < len(changed)


def _settle(session: Session, changed: Sequence[Any]) -> set[str]:
    """Take the mark off those that have not changed again, or been deleted, since they were read."""
    # Customers first, as an erasure locks them, and then conversations in one order, so that none deadlocks.
    customers = select(Customer.id).where(Customer.id.in_({each.customer_id for each in changed}))
    session.execute(customers.with_for_update(read=True, key_share=True))
    seen = {each.id: each.change_id for each in changed}
    conversations = select(Conversation.id).where(Conversation.id.in_(seen)).order_by(Conversation.id)
    session.execute(conversations.with_for_update(key_share=True))
    unmark = update(Conversation).where(
        Conversation.id.in_(seen), Conversation.change_id == case(seen, value=Conversation.id)
    )
    return set(session.scalars(unmark.values(change_id=None).returning(Conversation.id)))


def _digest(conversation: Any, messages: Sequence[Any]) -> dict[str, Any]:
    standing = standing_after(_exchanges(messages, conversation.last_position))
    opening = next((each.content for each in messages if each.role == "user"), "")
    outcomes = {Outcome.WITH_HUMAN if each.left_to_people else each.outcome for each in messages}
    usages = [conversation.background_usage, *(each.usage for each in messages if each.usage)]
    return {
        "conversation_id": conversation.id,
        "customer_id": conversation.customer_id,
        "created_at": conversation.created_at,
        "ended_at": max((each.created_at for each in messages), default=conversation.created_at),
        "closed": conversation.closed,
        "resolution": standing.resolution,
        "topic": shorten(standing.topic, QUESTION_CHARACTERS),
        "outcomes": " ".join(sorted(filter(None, outcomes))),
        "ratings": " ".join(sorted({each.rating for each in messages if each.rating})),
        "cached": sum(bool(each.cache) for each in messages),
        "tokens": sum(each.get("prompt_tokens", 0) + each.get("completion_tokens", 0) for each in usages),
        "cost": sum(each.get("cost", 0) for each in usages),
        "has_unpriced_calls": any(each.get("unpriced_calls") for each in usages),
        "brand": brand_of(conversation.attributes),
        "feed_number": None,
        "question": shorten(" ".join((standing.question or opening).split()), QUESTION_CHARACTERS),
        "words": indexed(each.content for each in messages),
    }


def _exchanges(messages: Sequence[Any], last_position: int) -> Iterator[Exchange]:
    """Each reply with its question, and each question whose reserved position for a reply stayed empty."""
    taken, said = {each.position for each in messages}, ""
    for message in messages:
        if message.role == "user":
            said = message.content
            if message.position < last_position and message.position + 1 not in taken:
                yield Exchange(said)
        elif message.outcome:
            yield Exchange.of(said, message)
