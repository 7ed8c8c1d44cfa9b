"""The tickets of some days, as a spreadsheet."""

from datetime import datetime

from fastapi import APIRouter, Response

from agent.conversations.filters import Period
from agent.customers.names import display_name
from agent.reports.tickets import tickets_opened_in
from services.console.access import Admin
from services.console.forms import checked_query
from services.console.spreadsheet import as_csv
from stores.tables import Customer, Ticket

router = APIRouter()

COLUMNS = (
    *("opened", "customer", "e-mail", "status", "reason", "summary", "owner", "team", "first reply", "ended"),
    *("seconds to first reply", "seconds to end", "tags", "resolution", "satisfaction", "comment"),
    *("customer id", "conversation"),
)


@router.get("/insights/tickets.csv")
def export_tickets(visit: Admin) -> Response:
    period = checked_query(visit, Period)
    visit.audit("export tickets")
    return as_csv(
        "tickets",
        COLUMNS,
        (_cells(*each) for each in tickets_opened_in(visit.desk.database, period)),
        period.zone,
    )


def _cells(ticket: Ticket, customer: Customer) -> list[object]:
    def seconds_to(moment: datetime | None) -> int | None:
        return round((moment - ticket.created_at).total_seconds()) if moment else None

    return [
        *(ticket.created_at, display_name(customer), ticket.email or customer.email or customer.left_address),
        *(ticket.status, ticket.reason, ticket.summary, ticket.claimed_by, ticket.team),
        *(
            ticket.first_reply_at,
            ticket.ended_at,
            seconds_to(ticket.first_reply_at),
            seconds_to(ticket.ended_at),
        ),
        *(", ".join(ticket.tags), ticket.resolution, ticket.satisfaction, ticket.satisfaction_comment),
        *(customer.name, ticket.conversation_id),
    ]
