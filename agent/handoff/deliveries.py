"""E-mails and webhooks about a ticket that have not got through."""

from sqlalchemy import or_, select, update
from sqlalchemy.orm import Session

from agent.handoff.tickets import EMAIL_CUSTOMER, EMAIL_TEAM, WEBHOOK
from stores.sql import Database
from stores.tables import Job, now

NAMES = {
    EMAIL_CUSTOMER: "The e-mail to the customer",
    EMAIL_TEAM: "The e-mail to the team",
    WEBHOOK: "The webhook",
}
_TICKET_ID = Job.arguments["ticket_id"].as_string()
_HAS_FAILED = Job.kind.in_(NAMES) & Job.error.is_not(None)
UNDELIVERED_TICKETS = select(_TICKET_ID).where(_HAS_FAILED)


def failed_deliveries(session: Session, ticket_id: str) -> list[tuple[str, Job]]:
    """Each with its name. One that has not failed for good is still being tried."""
    jobs = session.scalars(select(Job).where(_HAS_FAILED, ticket_id == _TICKET_ID).order_by(Job.id))
    return [(NAMES[job.kind], job) for job in jobs]


def retry_deliveries(database: Database, ticket_id: str) -> None:
    is_idle = or_(Job.leased_until.is_(None), Job.leased_until <= now())
    again = update(Job).where(_HAS_FAILED, ticket_id == _TICKET_ID, is_idle)
    with database.no_customer() as session:
        session.execute(again.values(failed=False, attempts=0, error=None, run_at=now()))
