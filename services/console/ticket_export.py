"""Every ticket, as a spreadsheet."""

from datetime import datetime

from fastapi import APIRouter, Response

from agent.reports.tickets import every_ticket
from services.console.access import Admin
from services.console.spreadsheet import as_csv
from stores.tables import Ticket

router = APIRouter()

TICKET_COLUMNS = (
    *("opened", "customer", "status", "claimed by", "reason", "summary", "owner", "first reply", "ended"),
    *("seconds to first reply", "seconds to end", "tags", "resolution", "conversation"),
)


@router.get("/insights/tickets.csv")
def export_tickets(visit: Admin) -> Response:
    visit.audit("export tickets")
    return as_csv("tickets", TICKET_COLUMNS, (_cells(*each) for each in every_ticket(visit.desk.database)))


def _cells(ticket: Ticket, customer: str) -> list[object]:
    def seconds_to(moment: datetime | None) -> int | None:
        return round((moment - ticket.created_at).total_seconds()) if moment else None

    return [
        *(ticket.created_at, customer, ticket.status, ticket.claimed_by, ticket.reason, ticket.summary),
        *(ticket.claimed_by, ticket.first_reply_at, ticket.ended_at),
        *(seconds_to(ticket.first_reply_at), seconds_to(ticket.ended_at)),
        *(", ".join(ticket.tags), ticket.resolution, ticket.conversation_id),
    ]
