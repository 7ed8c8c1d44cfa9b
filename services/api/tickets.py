"""Tickets, for the company's side."""

from datetime import datetime
from typing import Annotated, Literal, Self

from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel, Field

from agent.customers.names import display_name
from agent.handoff.notes import add_note
from agent.handoff.queue import Case, page_of_tickets, read_case
from services.access.audit import BACK_END
from services.api.auth import TheDesk, backend_only
from services.api.conversations import MessageView
from services.api.memories import MemoryView
from services.api.shapes import FromRow, Str
from stores.audiences import Attributes
from stores.tables import Customer

router = APIRouter(prefix="/v1", tags=["tickets"], dependencies=[Depends(backend_only)])

OperatorName = Annotated[Str, Field(min_length=1, max_length=200)]


class TicketView(BaseModel):
    id: str
    conversation_id: str
    customer: str
    customer_name: str = Field(description="As the console shows it.")
    reason: str
    summary: str
    status: str
    claimed_by: str | None = Field(description="Its owner.")
    email: str | None
    team: str | None
    tags: list[str]
    satisfaction: int | None = Field(description="The customer's score, from 1 to 5.")
    external_id: str | None = Field(description="Its id in the help desk that it was imported from.")
    created_at: datetime
    waiting_since: datetime | None = Field(description="Set while the customer waits for a person's reply.")
    first_reply_at: datetime | None
    ended_at: datetime | None


class TicketPage(BaseModel):
    tickets: list[TicketView]
    next: str | None = Field(description="The `after` of the next page, if there is one.")


class NoteView(FromRow):
    id: str
    author: str
    text: str
    created_at: datetime


class CaseView(TicketView):
    tried: list[str]
    memories: list[MemoryView]
    transcript: list[MessageView]
    notes: list[NoteView]
    suggestion: str | None = Field(description="The assistant's draft of the next reply.")
    suggestion_is_internal: bool = Field(description="It rests on a document that is not for this customer.")
    attributes: Attributes

    @classmethod
    def of(cls, case: Case) -> Self:
        return cls.model_validate(vars(case.ticket) | vars(case) | _who(case.customer))


def _who(customer: Customer) -> dict[str, str]:
    return {"customer": customer.name, "customer_name": display_name(customer)}


class ByOperator(BaseModel):
    operator: OperatorName = BACK_END


class Assignment(BaseModel):
    operator: OperatorName | None


class Move(ByOperator):
    team: Str | None


class OperatorText(ByOperator):
    text: Str


class Resolution(BaseModel):
    resolution: Str = Field("", description="Becomes a memory, with any secret withheld.")


@router.get("/tickets")
def list_tickets(
    desk: TheDesk,
    status: str | None = None,
    team: str | None = None,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 1000,
    order: Literal["newest", "oldest"] = "newest",
    after: str | None = None,
) -> TicketPage:
    """List tickets, newest or oldest first. `after` is the `next` of the page before."""
    found, cursor = page_of_tickets(
        desk.database, limit, status=status, team=team, oldest_first=order == "oldest", after=after
    )
    tickets = [TicketView.model_validate(vars(ticket) | _who(customer)) for ticket, customer in found]
    return TicketPage(tickets=tickets, next=cursor)


@router.get("/tickets/{ticket_id}")
def read_ticket(ticket_id: str, desk: TheDesk) -> CaseView:
    """Read a ticket, with what was tried, the customer's memories, the transcript, notes and any draft."""
    return CaseView.of(read_case(desk.database, ticket_id))


@router.post("/tickets/{ticket_id}/claim")
def claim_ticket(ticket_id: str, desk: TheDesk, body: ByOperator | None = None) -> dict[str, str]:
    """Claim a ticket."""
    desk.tickets.claim(ticket_id, (body or ByOperator()).operator)
    return {"status": "claimed"}


@router.post("/tickets/{ticket_id}/assign")
def assign_ticket(ticket_id: str, body: Assignment, desk: TheDesk) -> dict[str, str | None]:
    """Give a ticket to an operator, whoever has it. Null returns it to the queue."""
    ticket = desk.tickets.assign(ticket_id, body.operator, BACK_END)
    return {"status": ticket.status, "claimed_by": ticket.claimed_by}


@router.post("/tickets/{ticket_id}/move")
def move_ticket(ticket_id: str, body: Move, desk: TheDesk) -> dict[str, str | None]:
    """Move a ticket to a team, which is told. Null makes it everyone's."""
    ticket = desk.tickets.move(ticket_id, body.team, body.operator)
    return {"team": ticket.team, "claimed_by": ticket.claimed_by}


@router.post("/tickets/{ticket_id}/notes")
def note_on_ticket(ticket_id: str, body: OperatorText, desk: TheDesk) -> NoteView:
    """Add a private note, which is never shown to the customer or the model."""
    return NoteView.model_validate(add_note(desk.database, ticket_id, body.operator, body.text))


@router.post("/tickets/{ticket_id}/replies")
def reply_to_ticket(ticket_id: str, body: OperatorText, desk: TheDesk) -> MessageView:
    """Reply to the customer. The first reply claims the ticket."""
    return MessageView.model_validate(desk.tickets.reply(ticket_id, body.operator, body.text))


@router.post("/tickets/{ticket_id}/resolve")
def resolve_ticket(ticket_id: str, desk: TheDesk, body: Resolution | None = None) -> dict[str, str]:
    """Resolve a ticket."""
    desk.tickets.resolve(ticket_id, (body or Resolution()).resolution)
    return {"status": "resolved"}


@router.post("/tickets/{ticket_id}/hand-back")
def hand_back(ticket_id: str, desk: TheDesk) -> dict[str, str]:
    """Give the conversation back to the assistant, which answers any question that is waiting."""
    desk.tickets.release(ticket_id, "handed_back")
    return {"status": "handed_back"}
