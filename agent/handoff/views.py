"""The queue as an operator sees it: its views, their sizes, and a page of one."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Text, cast, exists, func, or_, select, update
from sqlalchemy.orm import Session

from agent.conversations.digests import Digests
from agent.conversations.transcript import WITH_PEOPLE
from agent.customers.names import is_called
from agent.handoff.deliveries import UNDELIVERED_TICKETS
from agent.handoff.notes import as_tag
from agent.handoff.overdue import is_overdue
from agent.profile import Profile
from stores.errors import NotFound
from stores.search import has_all, phrases_of
from stores.sql import Database
from stores.tables import Customer, Digest, Message, Team, Ticket

PAGE = 50
PREVIEW_CHARACTERS = 120
TEAM = "team:"  # and its name, as a view

_ACTIVE = Ticket.status.in_(WITH_PEOPLE)
_UNASSIGNED = Ticket.status == "open"
_OUR_TURN = Ticket.waiting_since.is_not(None)
_UNDELIVERED = Ticket.id.in_(UNDELIVERED_TICKETS)


@dataclass(frozen=True)
class Entry:
    ticket: Ticket
    customer: Customer
    preview: str  # of what the customer or a person said last
    is_undelivered: bool
    is_overdue: bool


@dataclass(frozen=True)
class News:
    """A customer's message that their ticket's owner has not answered."""

    message_id: str
    conversation_id: str
    customer: Customer
    preview: str


Views = dict[str, ColumnElement[bool]]


def views_of(operator: str, profile: Profile, teams: Sequence[Team]) -> Views:
    return {
        "open": _ACTIVE,
        "mine": _owned_by(operator),
        "unassigned": _UNASSIGNED,
        "overdue": is_overdue(profile),
        "us": _ACTIVE & _OUR_TURN,
        "customer": _ACTIVE & ~_OUR_TURN,
        **{TEAM + team.name: _ACTIVE & (Ticket.team == team.name) for team in teams},
        "resolved": Ticket.status == "resolved",
        "undelivered": _UNDELIVERED,
    }


def count_views(database: Database, views: Views) -> dict[str, int]:
    """The size of each view but "resolved", which only grows."""
    counted = {name: view for name, view in views.items() if name != "resolved"}
    sizes = select(
        *(select(func.count(Ticket.id)).where(view).scalar_subquery() for view in counted.values())
    )
    with database.staff() as session:
        return dict(zip(counted, session.execute(sizes).one(), strict=True))


def news_for(database: Database, operator: str) -> list[News]:
    """The newest first."""
    unanswered = (
        select(
            Message.id, Message.conversation_id, Customer, func.substr(Message.content, 1, PREVIEW_CHARACTERS)
        )
        .join_from(Ticket, Message, Message.conversation_id == Ticket.conversation_id)
        .join(Customer, Customer.id == Ticket.customer_id)
        .where(_owned_by(operator), Message.role == "user", Message.created_at >= Ticket.waiting_since)
    )
    with database.staff() as session:
        return [
            News(*row) for row in session.execute(unanswered.order_by(Message.created_at.desc()).limit(PAGE))
        ]


def count_waiting_for(database: Database, operator: str) -> int:
    """The customers who wait for this operator, or for whoever comes first in a team of theirs or in none."""
    with database.staff() as session:
        waiting = select(func.count(Ticket.id)).where(_OUR_TURN, _is_for(session, operator))
        return session.execute(waiting).scalar_one()


def page_of_view(digests: Digests, views: Views, view: str, words: str, page: int) -> tuple[list[Entry], int]:
    """The longest wait first, or the latest resolved. Also returns how many there are on all pages."""
    if view not in views:
        raise NotFound("There is no such view. Its team may have been removed.")
    chosen = select(Ticket.id).join(Customer).where(views[view])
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
        on_page = select(Ticket, Customer, func.coalesce(preview, ""), _UNDELIVERED, views["overdue"]).join(
            Customer
        )
        on_page = on_page.where(Ticket.id.in_(ids)).order_by(*order)
        return [Entry(*row) for row in session.execute(on_page)], found


def mark_read(database: Database, conversation_id: str, operator: str) -> None:
    """A glance at a colleague's ticket, or another team's, leaves it unread for them."""
    with database.staff() as session:
        unread = Ticket.conversation_id == conversation_id, Ticket.unread, _is_for(session, operator)
        # An open page asks often, and seldom has to write.
        if session.scalar(select(exists().where(*unread))):
            session.execute(update(Ticket).where(*unread).values(unread=False))


def _owned_by(operator: str) -> ColumnElement[bool]:
    return _ACTIVE & (func.lower(Ticket.claimed_by) == operator)


def _is_for(session: Session, operator: str) -> ColumnElement[bool]:
    others = [
        team.name for team in session.scalars(select(Team)) if team.members and operator not in team.members
    ]
    return _owned_by(operator) | (_UNASSIGNED & func.coalesce(Ticket.team, "").not_in(others))


def _matches(database: Database, words: str) -> ColumnElement[bool]:
    said_in = select(Digest.conversation_id).where(has_all(database, phrases_of(words)))
    return or_(
        is_called(words),
        Ticket.email.icontains(words, autoescape=True),
        func.lower(Ticket.claimed_by) == words.lower(),
        cast(Ticket.tags, Text).contains(json.dumps(as_tag(words)), autoescape=True),
        Ticket.conversation_id.in_(said_in),
    )
