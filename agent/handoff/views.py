"""The queue as an operator sees it: its views, their sizes, and a page of one."""

import json
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Text, cast, exists, func, or_, select, update

from agent.conversations.digests import Digests
from agent.conversations.transcript import WITH_PEOPLE
from agent.handoff.deliveries import UNDELIVERED_TICKETS
from agent.handoff.notes import as_tag
from stores.search import has_all, phrases_of
from stores.sql import Database
from stores.tables import Customer, Digest, Message, Ticket

PAGE = 50
PREVIEW_CHARACTERS = 120

_ACTIVE = Ticket.status.in_(WITH_PEOPLE)
_OUR_TURN = Ticket.waiting_since.is_not(None)
_UNDELIVERED = Ticket.id.in_(UNDELIVERED_TICKETS)


@dataclass(frozen=True)
class Entry:
    ticket: Ticket
    customer: Customer
    preview: str  # of what the customer or a person said last
    is_undelivered: bool


def _views(operator: str) -> dict[str, ColumnElement[bool]]:
    return {
        "open": _ACTIVE,
        "mine": _ACTIVE & (Ticket.claimed_by == operator),
        "unassigned": Ticket.status == "open",
        "us": _ACTIVE & _OUR_TURN,
        "customer": _ACTIVE & ~_OUR_TURN,
        "resolved": Ticket.status == "resolved",
        "undelivered": _UNDELIVERED,
    }


def count_views(database: Database, operator: str) -> dict[str, int]:
    """The size of each view but "resolved", which only grows."""
    views = {name: view for name, view in _views(operator).items() if name != "resolved"}
    sizes = select(*(select(func.count(Ticket.id)).where(view).scalar_subquery() for view in views.values()))
    with database.staff() as session:
        return dict(zip(views, session.execute(sizes).one(), strict=True))


def count_waiting_for(database: Database, operator: str) -> int:
    """The customers who wait for this operator, or for whoever comes first."""
    views = _views(operator)
    waiting = select(func.count(Ticket.id)).where(views["us"], views["mine"] | views["unassigned"])
    with database.staff() as session:
        return session.execute(waiting).scalar_one()


def page_of_view(
    digests: Digests, operator: str, view: str, words: str, page: int
) -> tuple[list[Entry], int]:
    """The longest wait first, or the latest resolved. Also returns how many there are on all pages."""
    chosen = select(Ticket.id).join(Customer).where(_views(operator)[view])
    if words:
        digests.catch_up()
        chosen = chosen.where(_matches(digests.database, words))
    order = (
        [Ticket.ended_at.desc(), Ticket.id]
        if view == "resolved"
        else [Ticket.waiting_since.nulls_last(), Ticket.created_at, Ticket.id]
    )
    preview = (
        select(func.substr(Message.content, 1, PREVIEW_CHARACTERS))
        .where(Message.conversation_id == Ticket.conversation_id, Message.role != "assistant")
        .order_by(Message.position.desc())
        .limit(1)
        .scalar_subquery()
    )
    with digests.database.staff() as session:
        found = session.execute(chosen.with_only_columns(func.count(Ticket.id))).scalar_one()
        ids = session.scalars(chosen.order_by(*order).offset((page - 1) * PAGE).limit(PAGE)).all()
        on_page = select(Ticket, Customer, func.coalesce(preview, ""), _UNDELIVERED).join(Customer)
        on_page = on_page.where(Ticket.id.in_(ids)).order_by(*order)
        return [Entry(*row) for row in session.execute(on_page)], found


def mark_read(database: Database, conversation_id: str, operator: str) -> None:
    """A glance at a colleague's ticket leaves it unread for them."""
    views = _views(operator)
    unread = (Ticket.conversation_id == conversation_id, Ticket.unread, views["mine"] | views["unassigned"])
    with database.staff() as session:
        # An open page asks often, and seldom has to write.
        if session.scalar(select(exists().where(*unread))):
            session.execute(update(Ticket).where(*unread).values(unread=False))


def _matches(database: Database, words: str) -> ColumnElement[bool]:
    said_in = select(Digest.conversation_id).where(has_all(database, phrases_of(words)))
    return or_(
        Customer.name.icontains(words, autoescape=True),
        Ticket.claimed_by == words.lower(),
        cast(Ticket.tags, Text).contains(json.dumps(as_tag(words)), autoescape=True),
        Ticket.conversation_id.in_(said_in),
    )
