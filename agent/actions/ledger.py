"""The record of each confirmed action. It is written before the call, and only who writes `sending` may send."""

from datetime import timedelta

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from agent.actions.progress import Progress
from agent.conversations.transcript import WITH_PEOPLE, Turn, active_ticket
from agent.endpoints import Action, Values
from stores.errors import Conflict, NotFound
from stores.sql import Database
from stores.tables import ActionRecord, AuditEntry, Message, Ticket, now

GRACE = timedelta(seconds=10)  # beyond a call's timeout, before its sender is taken to have stopped
BATCH = 100
ASSISTANT, CUSTOMER = "the assistant", "the customer"  # in the audit


class Ledger:
    def __init__(self, database: Database) -> None:
        self._database = database

    def note(self, turn: Turn, name: str, progress: Progress) -> None:
        """Audit an action that has not been confirmed, and so has no record."""
        who = CUSTOMER if progress == Progress.DECLINED else ASSISTANT
        with self._database.no_customer() as session:
            _audit(session, who, name, progress, f"{turn.customer_id}/{turn.conversation_id}")

    def find(self, customer_id: str, asked_id: str) -> ActionRecord | None:
        with self._database.customer(customer_id) as session:
            return _asked_in(session, asked_id)

    def confirm(
        self, turn: Turn, asked_id: str, action: Action, values: Values, question: str, language: str
    ) -> ActionRecord | None:
        """None if it has a record already, or if this message cannot be the answer to the reply that asked."""
        with self._database.locked_customer(turn.customer_id) as session:
            asked, answer = session.get_one(Message, asked_id), session.get_one(Message, turn.message_id)
            is_its_answer = answer.position == asked.position + 1 and answer.created_at >= asked.created_at
            if (
                not is_its_answer
                or _asked_in(session, asked_id)
                or active_ticket(session, turn.conversation_id)
            ):
                return None
            record = ActionRecord(
                customer_id=turn.customer_id,
                conversation_id=turn.conversation_id,
                asked_id=asked_id,
                message_id=turn.message_id,
                name=action.name,
                arguments=values,
                question=question,
                language=language,
                status=Progress.NEEDS_APPROVAL if action.approval else Progress.SENDING,
                due_at=now() + timedelta(seconds=action.timeout) + GRACE,
            )
            session.add(record)
            session.flush()
            _audit(session, CUSTOMER, record.name, "confirmed", _subject(record))
            return record

    def link(self, record: ActionRecord, ticket_id: str) -> None:
        its_first = update(ActionRecord).where(ActionRecord.id == record.id, ActionRecord.ticket_id.is_(None))
        with self._database.locked_customer(record.customer_id) as session:
            session.execute(its_first.values(ticket_id=ticket_id))

    def get(self, record_id: str) -> ActionRecord:
        with self._database.staff() as session:
            if record := session.get(ActionRecord, record_id):
                return record
        raise NotFound("No such action.")

    def decide(self, record: ActionRecord, operator: str, approved: Action | None) -> ActionRecord:
        """Of two operators who decide at once, one gets a Conflict."""
        with self._database.locked_customer(record.customer_id) as session:
            record = session.get_one(ActionRecord, record.id)
            if record.status != Progress.NEEDS_APPROVAL:
                raise Conflict(f"This action does not wait for approval: it is {record.status}.")
            ticket = active_ticket(session, record.conversation_id)
            if ticket is None or ticket.id != record.ticket_id:
                raise Conflict("This action has lapsed, because its ticket has ended.")
            record.status, record.decided_by = Progress.SENDING if approved else Progress.REJECTED, operator
            record.due_at = now() + timedelta(seconds=approved.timeout) + GRACE if approved else None
            _audit(session, operator, record.name, "approved" if approved else "rejected", _subject(record))
            return record

    def settle(self, record: ActionRecord, result: Progress, message: str = "") -> ActionRecord | None:
        """None if it has a result already."""
        with self._database.locked_customer(record.customer_id) as session:
            record = session.get_one(ActionRecord, record.id)
            if record.status != Progress.SENDING:
                return None
            record.status, record.message = result, message
            _audit(session, ASSISTANT, record.name, result, _subject(record))
            return record

    def abandon(self, record: ActionRecord) -> ActionRecord | None:
        """Its sender has stopped, so nobody knows the result. None if it was not being sent."""
        return self.settle(record, Progress.UNKNOWN) if record.status == Progress.SENDING else None

    def due(self) -> list[ActionRecord]:
        """Those that should have been seen through by now."""
        with self._database.staff() as session:
            return list(session.scalars(select(ActionRecord).where(ActionRecord.due_at < now()).limit(BATCH)))

    def close(self, record: ActionRecord) -> None:
        """It is not due again, unless it has been approved meanwhile."""
        same = update(ActionRecord).where(ActionRecord.id == record.id, ActionRecord.due_at == record.due_at)
        with self._database.customer(record.customer_id) as session:
            session.execute(same.values(due_at=None))

    def newest(self, conversation_id: str | None, limit: int) -> list[tuple[ActionRecord, bool]]:
        """Each with whether its ticket is still with people."""
        listed = select(ActionRecord, Ticket.status).outerjoin(Ticket, Ticket.id == ActionRecord.ticket_id)
        if conversation_id:
            listed = listed.where(ActionRecord.conversation_id == conversation_id)
        with self._database.staff() as session:
            rows = session.execute(listed.order_by(ActionRecord.created_at.desc()).limit(limit))
            return [(record, status is None or status in WITH_PEOPLE) for record, status in rows]


def _asked_in(session: Session, reply_id: str) -> ActionRecord | None:
    return session.scalar(select(ActionRecord).where(ActionRecord.asked_id == reply_id))


def _subject(record: ActionRecord) -> str:
    return f"{record.customer_id}/{record.id}"


def _audit(session: Session, who: str, name: str, event: str, subject: str) -> None:
    session.add(AuditEntry(operator=who, action=f"action {name}: {event.replace('_', ' ')}", subject=subject))
