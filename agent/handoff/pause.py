"""The switch that sends every message to people, on every replica."""

from contextlib import suppress

from sqlalchemy import delete, select

from agent.conversations.transcript import MAILTO
from agent.handoff.reasons import Reason
from agent.handoff.records import locked_ticket
from agent.handoff.tickets import end_ticket
from agent.handoff.waiting import request_late_answer
from stores.errors import NotFound
from stores.jobs import enqueue
from stores.sql import Database
from stores.tables import Conversation, SharedValue, Ticket

SWITCH = "paused"
TAKE_BACK = "take_back"  # a kind of job
BATCH = 25


class Pause:
    def __init__(self, database: Database) -> None:
        self._database = database

    def reason(self) -> str | None:
        """None while the agent answers."""
        return None if self._database.shared_value(SWITCH) is None else Reason.PAUSED

    def set(self, paused: bool) -> None:
        on = self._database.insert(SharedValue).values(name=SWITCH, value="").on_conflict_do_nothing()
        with self._database.no_customer() as session:
            session.execute(on if paused else delete(SharedValue).where(SharedValue.name == SWITCH))
        if not paused:
            self.take_back_tickets()

    def take_back_tickets(self) -> None:
        """Hands back a batch of the untouched tickets that the pause opened. A job does the next batch."""
        if self.reason():
            return
        untouched = (
            select(Ticket.id)
            .join(Conversation)
            .where(
                Ticket.reason == Reason.PAUSED,
                Ticket.status == "open",
                Ticket.first_reply_at.is_(None),
                Conversation.channel.is_(None) | Conversation.channel.startswith(MAILTO),
            )
        )
        with self._database.staff() as session:
            ticket_ids = session.scalars(untouched.order_by(Ticket.created_at).limit(BATCH)).all()
        for ticket_id in ticket_ids:
            with suppress(NotFound), locked_ticket(self._database, ticket_id) as (session, ticket):
                if ticket.status == "open":  # nobody has claimed it meanwhile
                    end_ticket(session, ticket, "handed_back", "when the assistant was resumed")
                    request_late_answer(session, ticket, resumed=True)
        if len(ticket_ids) == BATCH:
            with self._database.no_customer() as session:
                enqueue(session, TAKE_BACK, TAKE_BACK)
