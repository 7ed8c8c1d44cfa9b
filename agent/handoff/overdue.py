"""Tickets that have waited past the target for a first reply."""

from contextlib import suppress

from sqlalchemy import ColumnElement, and_, false, select

from agent.conversations.transcript import WITH_PEOPLE
from agent.handoff.notes import record_event
from agent.handoff.notices import OVERDUE, Notices
from agent.handoff.records import locked_ticket
from agent.profile import Profile
from stores.errors import NotFound
from stores.sql import Database
from stores.tables import Ticket, now

BATCH = 50


def is_overdue(profile: Profile) -> ColumnElement[bool]:
    if not (opened_by := profile.overdue_before(now())):
        return false()
    return and_(
        Ticket.status.in_(WITH_PEOPLE), Ticket.first_reply_at.is_(None), Ticket.created_at <= opened_by
    )


def announce_overdue(database: Database, notices: Notices, profile: Profile) -> None:
    """Each of them once, whichever replica sees it first."""
    untold = select(Ticket.id).where(is_overdue(profile), ~Ticket.was_called_overdue)
    with database.staff() as session:
        ticket_ids = session.scalars(untold.order_by(Ticket.created_at).limit(BATCH)).all()
    for ticket_id in ticket_ids:
        with suppress(NotFound), locked_ticket(database, ticket_id) as (session, ticket):
            if not (ticket.was_called_overdue or ticket.first_reply_at or ticket.ended_at):
                ticket.was_called_overdue = True
                record_event(session, ticket, "The first reply is overdue")
                notices.tell_team(session, ticket, OVERDUE)
