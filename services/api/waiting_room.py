"""What a customer can do while they wait for a person, and afterwards."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel, Field

from agent.conversations.transcript import find_conversation
from agent.handoff.satisfaction import LONGEST_COMMENT, SCORES, rate_ticket, ticket_to_rate
from services.api.auth import AnyCaller, TheDesk
from services.api.shapes import CustomersEmail, Str
from stores.errors import Conflict

router = APIRouter(prefix="/v1/conversations/{conversation_id}/ticket", tags=["tickets"])

ADDRESSES_OF_A_CUSTOMER, MAILS_TO_AN_ADDRESS = "5/day", "3/day"


class Contact(BaseModel):
    email: CustomersEmail


class Satisfaction(BaseModel):
    score: int = Field(ge=SCORES[0], le=SCORES[-1], strict=True)
    comment: Str = Field("", max_length=LONGEST_COMMENT)


def _own_ticket(conversation_id: str, caller: AnyCaller) -> str:
    _, _, ticket = caller.desk.transcripts.read(caller.scope(), conversation_id)
    if ticket is None:
        raise Conflict("This conversation is with the assistant.")
    return ticket.id


OwnTicket = Annotated[str, Depends(_own_ticket)]


@router.put("/contact")
def leave_address(body: Contact, ticket_id: OwnTicket, caller: AnyCaller, request: Request) -> Contact:
    """Leave an address for the reply. With a token, its owner is asked to confirm it."""
    if caller.customer:
        user, _, domain = body.email.lower().partition("@")
        mailbox = f"{user.partition('+')[0].replace('.', '')}@{domain}"  # many spellings reach one
        request.app.state.limits.spend(ADDRESSES_OF_A_CUSTOMER, "address of", repr(caller.customer))
        request.app.state.limits.spend(MAILS_TO_AN_ADDRESS, "address", mailbox)
    caller.desk.tickets.leave_address(ticket_id, body.email, is_confirmed=not caller.customer)
    return body


@router.delete("")
def withdraw(ticket_id: OwnTicket, desk: TheDesk) -> dict[str, str]:
    """Go back to the assistant. Once a person has claimed the ticket, this is refused."""
    desk.tickets.release(ticket_id, "withdrawn")
    return {"status": "withdrawn"}


@router.put("/satisfaction")
def rate_the_help(conversation_id: str, body: Satisfaction, caller: AnyCaller) -> Satisfaction:
    """Say how a person's help was, from 1 to 5, once the conversation's last ticket is resolved."""
    with caller.desk.database.customer(caller.scope()) as session:
        ticket = ticket_to_rate(session, find_conversation(session, conversation_id).id)
    if ticket is None:
        raise Conflict("This conversation has no ticket that a person has answered and resolved.")
    rate_ticket(caller.desk.database, ticket.id, body.score, body.comment)
    return body
