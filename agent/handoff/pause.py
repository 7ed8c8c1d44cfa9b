"""The switch that sends every message to people, on every replica."""

from contextlib import suppress

from sqlalchemy import delete, select

from agent.handoff.ownership import is_answered_elsewhere
from agent.handoff.records import held
from agent.handoff.tickets import end_ticket
from agent.handoff.waiting import PAUSED, request_late_answer
from stores.errors import NotFound
from stores.sql import Database
from stores.tables import Conversation, SharedValue, Ticket

SWITCH = "paused"


class Pause:
    def __init__(self, database: Database) -> None:
        self._database = database

    def reason(self) -> str | None:
        """None while the agent answers."""
        with self._database.no_customer() as session:
            return PAUSED if session.get(SharedValue, SWITCH) else None

    def set(self, paused: bool) -> None:
        on = self._database.insert(SharedValue).values(name=SWITCH, value="").on_conflict_do_nothing()
        with self._database.no_customer() as session:
            session.execute(on if paused else delete(SharedValue).where(SharedValue.name == SWITCH))
        if not paused:
            self._take_back_untouched_tickets()

    def _take_back_untouched_tickets(self) -> None:
        untouched = select(Ticket.id).where(
            Ticket.reason == PAUSED, Ticket.status == "open", Ticket.first_reply_at.is_(None)
        )
        with self._database.staff() as session:
            ticket_ids = session.scalars(untouched.order_by(Ticket.created_at)).all()
        for ticket_id in ticket_ids:
            with suppress(NotFound), held(self._database, ticket_id) as (session, ticket):
                conversation = session.get_one(Conversation, ticket.conversation_id)
                is_still_open = ticket.status == "open"
                if is_still_open and not is_answered_elsewhere(conversation):
                    end_ticket(session, ticket, "handed_back")
                    request_late_answer(session, ticket, resumed=True)
