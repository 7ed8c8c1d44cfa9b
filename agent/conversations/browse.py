"""Lists for operators to browse and search."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import ColumnElement, and_, func, or_, select
from sqlalchemy.orm import Session, defer

from agent.conversations.digests import IS_REHEARSAL, Digests
from agent.conversations.filters import Filters
from agent.conversations.resolution import Resolution
from agent.customers.names import is_called, person
from stores.errors import InvalidInput
from stores.search import Excerpt, excerpt, phrases_of
from stores.sql import Database
from stores.tables import Customer, Digest, Message

PAGE = 50


@dataclass(frozen=True)
class Found:
    digest: Digest
    customer: Customer
    resolution: Resolution | None
    excerpt: Excerpt | None
    rated: Message | None  # its last reply with the rating that was asked for


@dataclass(frozen=True)
class Listing:
    found: list[Found]
    next: str | None  # the `after` of the next page
    pending: int  # conversations that cannot be found yet


def find_conversations(digests: Digests, filters: Filters, after: str = "", limit: int = PAGE) -> Listing:
    """Newest first, by start time. Sorted by last message, conversations would move between pages."""
    latest = (
        select(Digest, digests.resolution())
        .options(defer(Digest.words))
        .where(*filters.conditions(digests), *([_older_than(after)] if after else []))
        .order_by(Digest.created_at.desc(), Digest.id.desc())
    )
    pending = digests.catch_up()
    with digests.database.staff() as session:
        rows = session.execute(latest.limit(limit + 1)).all()
        theirs = select(Customer).where(Customer.id.in_({digest.customer_id for digest, _ in rows}))
        customers = {customer.id: customer for customer in session.scalars(theirs)}
        ids = [digest.conversation_id for digest, _ in rows[:limit]]
        excerpts = _excerpts(session, ids, filters.q)
        with_the_rating = select(Message).where(
            Message.conversation_id.in_(ids), Message.rating == filters.rating
        )
        replies = list(session.scalars(with_the_rating.order_by(Message.position))) if filters.rating else []
        rated = {each.conversation_id: each for each in replies}
    found = [
        Found(
            digest,
            customer,
            resolution and Resolution(resolution),
            excerpts.get(digest.conversation_id),
            rated.get(digest.conversation_id),
        )
        for digest, resolution in rows[:limit]
        if (customer := customers.get(digest.customer_id))  # unless erased just now
    ]
    return Listing(found, _place_of(rows[limit - 1][0]) if len(rows) > limit else None, pending)


def count_conversations(digests: Digests, filters: Filters) -> int:
    """Counts the digests as they are, without catching up."""
    with digests.database.staff() as session:
        return session.scalars(select(func.count(Digest.id)).where(*filters.conditions(digests))).one()


def find_customers(database: Database, query: str, page: int) -> tuple[list[Customer], int]:
    """A page of them, the last active first, and how many there are in all. An e-mail's sender is listed once."""
    place = func.row_number().over(partition_by=person(), order_by=Customer.active_at.desc()).label("place")
    named = select(Customer.id, place).where(~IS_REHEARSAL, *([is_called(query)] if query else [])).subquery()
    wanted = Customer.id.in_(select(named.c.id).where(named.c.place == 1))
    latest = select(Customer).where(wanted).order_by(Customer.active_at.desc(), Customer.id)
    with database.staff() as session:
        total = session.scalars(select(func.count(Customer.id)).where(wanted)).one()
        return list(session.scalars(latest.offset((page - 1) * PAGE).limit(PAGE))), total


def _excerpts(session: Session, conversation_ids: Sequence[str], query: str) -> dict[str, Excerpt | None]:
    if not (phrases := phrases_of(query)):
        return {}
    said = select(Message.conversation_id, Message.content).where(
        Message.conversation_id.in_(conversation_ids)
    )
    texts = defaultdict(list)
    for conversation_id, content in session.execute(said.order_by(Message.position)):
        texts[conversation_id].append(content)
    return {conversation_id: excerpt(each, max(phrases, key=len)) for conversation_id, each in texts.items()}


def _place_of(digest: Digest) -> str:
    """The cursor for the next page. It stays valid if that conversation is deleted."""
    return f"{digest.created_at.replace(tzinfo=None).isoformat()}_{digest.id}"


def _older_than(place: str) -> ColumnElement[bool]:
    began, _, number = place.partition("_")
    try:
        moment, digest_id = datetime.fromisoformat(began).replace(tzinfo=UTC), int(number[:9])
    except ValueError as error:
        raise InvalidInput("`after` takes the `next` of the page before.") from error
    return and_(Digest.created_at <= moment, or_(Digest.created_at < moment, Digest.id < digest_id))
