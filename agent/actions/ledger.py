"""The record of each confirmed action. It is stored first, and only the caller that sets `sending` may send."""

from datetime import timedelta

from sqlalchemy import exists, select, update
from sqlalchemy.orm import Session

from agent.actions.progress import Pending, Progress
from agent.conversations.transcript import WITH_PEOPLE, Turn, active_ticket
from agent.endpoints import Action
from stores.errors import Conflict, NotFound
from stores.sql import Database
from stores.tables import ActionRecord, AuditEntry, Message, Ticket, now

GRACE = timedelta(seconds=10)  # after a call's timeout; then its process is assumed to have died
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

    def find(self, customer_id: str, pending: Pending) -> ActionRecord | None:
        with self._database.customer(customer_id) as session:
            return _confirmed_since(session, pending)

    def confirm(self, turn: Turn, pending: Pending, action: Action, language: str) -> ActionRecord | None:
        """Records the customer's yes. None if it is recorded already, or does not answer the question."""
        with self._database.locked_customer(turn.customer_id) as session:
            if (
                not _is_the_answer(session, turn, pending)
                or _confirmed_since(session, pending)
                or active_ticket(session, turn.conversation_id)
            ):
                return None
            record = ActionRecord(
                customer_id=turn.customer_id,
                conversation_id=turn.conversation_id,
                asked_id=pending.reply_id,
                message_id=turn.message_id,
                name=action.name,
                arguments=action.with_defaults(pending.values),
                question=pending.step.detail,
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
        """Records the result. None if it has one already."""
        with self._database.locked_customer(record.customer_id) as session:
            record = session.get_one(ActionRecord, record.id)
            if record.status != Progress.SENDING:
                return None
            record.status, record.message = result, message
            _audit(session, ASSISTANT, record.name, result, _subject(record))
            return record

    def abandon(self, record: ActionRecord) -> ActionRecord | None:
        """Marks the result as unknown, because the sending process died. None if it was not being sent."""
        return self.settle(record, Progress.UNKNOWN) if record.status == Progress.SENDING else None

    def due(self) -> list[ActionRecord]:
        """The records that are past their deadline, for the worker to finish."""
        with self._database.staff() as session:
            return list(session.scalars(select(ActionRecord).where(ActionRecord.due_at < now()).limit(BATCH)))

    def close(self, record: ActionRecord) -> None:
        """Clears the deadline, unless an approval has set a new one meanwhile."""
        same = update(ActionRecord).where(ActionRecord.id == record.id, ActionRecord.due_at == record.due_at)
        with self._database.customer(record.customer_id) as session:
            session.execute(same.values(due_at=None))

    def newest(self, conversation_id: str | None, limit: int) -> list[tuple[ActionRecord, bool]]:
        """Each record, and False if it has a ticket that has ended."""
        listed = select(ActionRecord, Ticket.status).outerjoin(Ticket, Ticket.id == ActionRecord.ticket_id)
        if conversation_id:
            listed = listed.where(ActionRecord.conversation_id == conversation_id)
        with self._database.staff() as session:
            rows = session.execute(listed.order_by(ActionRecord.created_at.desc()).limit(limit))
            return [(record, status is None or status in WITH_PEOPLE) for record, status in rows]


def _is_the_answer(session: Session, turn: Turn, pending: Pending) -> bool:
    """Only the whole message right after the question counts. One that is resent or answered late no longer
    counts if the conversation has gone on meanwhile.
    """
    asked, answer = session.get_one(Message, pending.reply_id), session.get_one(Message, turn.message_id)
    later_reply = exists().where(
        Message.conversation_id == asked.conversation_id,
        Message.position > asked.position,
        Message.role != "user",
    )
    return (
        answer.position == asked.position + 1
        and answer.created_at >= asked.created_at
        and answer.content.strip() == turn.text.strip()
        and not session.scalar(select(later_reply))
    )


def _confirmed_since(session: Session, pending: Pending) -> ActionRecord | None:
    """The record of a yes to this question. A second tab or a retry may have given it in another conversation."""
    asked = session.get_one(Message, pending.reply_id)
    same = select(ActionRecord).where(
        ActionRecord.customer_id == asked.customer_id,
        ActionRecord.name == pending.step.call.name,
        ActionRecord.question == pending.step.detail,
        (ActionRecord.asked_id == asked.id) | (ActionRecord.created_at > asked.created_at),
    )
    return session.scalar(same.order_by(ActionRecord.created_at).limit(1))


def _subject(record: ActionRecord) -> str:
    return f"{record.customer_id}/{record.id}"


def _audit(session: Session, who: str, name: str, event: str, subject: str) -> None:
    session.add(AuditEntry(operator=who, action=f"action {name}: {event.replace('_', ' ')}", subject=subject))
