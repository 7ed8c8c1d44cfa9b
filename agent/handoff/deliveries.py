"""E-mails and webhooks about a ticket that have not got through."""

from sqlalchemy import ColumnElement, and_, or_, select, update
from sqlalchemy.orm import Session

from agent.handoff.notices import EMAIL_CUSTOMER, EMAIL_TEAM, WEBHOOK
from stores.sql import Database
from stores.tables import Job, Ticket, now

FORWARD = "forward"  # a kind of job
NAMES = {
    EMAIL_CUSTOMER: "The e-mail to the customer",
    EMAIL_TEAM: "The e-mail to the team",
    WEBHOOK: "The webhook",
    FORWARD: "The handover to Chatwoot",
}
_TICKET_ID = Job.arguments["ticket_id"].as_string()
_HAS_FAILED = Job.kind.in_(NAMES) & Job.error.is_not(None)
UNDELIVERED_TICKETS = select(_TICKET_ID).where(_HAS_FAILED)


def failed_deliveries(session: Session, conversation_id: str) -> list[tuple[str, Job]]:
    """Each with its name. One that has not failed for good is still being tried."""
    jobs = session.scalars(select(Job).where(_has_failed_in(conversation_id)).order_by(Job.id))
    return [(NAMES[job.kind], job) for job in jobs]


def retry_deliveries(database: Database, conversation_id: str) -> None:
    is_idle = or_(Job.leased_until.is_(None), Job.leased_until <= now())
    again = update(Job).where(_has_failed_in(conversation_id), is_idle)
    with database.staff() as session:
        session.execute(again.values(failed=False, attempts=0, error=None, run_at=now()))


def _has_failed_in(conversation_id: str) -> ColumnElement[bool]:
    tickets = select(Ticket.id).where(Ticket.conversation_id == conversation_id)
    return and_(_HAS_FAILED, _TICKET_ID.in_(tickets))
