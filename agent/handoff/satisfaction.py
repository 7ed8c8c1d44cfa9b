"""What a customer made of a person's help."""

from sqlalchemy.orm import Session

from agent.handoff.records import latest_ticket, locked_ticket
from agent.language.secrets import masked
from stores.errors import Conflict
from stores.sql import Database
from stores.tables import Ticket

SCORES = range(1, 6)
LONGEST_COMMENT = 2000


def may_be_rated(ticket: Ticket) -> bool:
    return ticket.status == "resolved" and bool(ticket.first_reply_at) and not ticket.external_id


def ticket_to_rate(session: Session, conversation_id: str) -> Ticket | None:
    ticket = latest_ticket(session, conversation_id)
    return ticket if ticket and may_be_rated(ticket) else None


def rate_ticket(database: Database, ticket_id: str, score: int, comment: str = "") -> None:
    """A second score takes the place of the first."""
    with locked_ticket(database, ticket_id) as (_, ticket):
        if not may_be_rated(ticket):
            raise Conflict("Only a ticket that a person has answered and resolved can be rated.")
        ticket.satisfaction = score
        ticket.satisfaction_comment = masked(comment.strip()) or ticket.satisfaction_comment
