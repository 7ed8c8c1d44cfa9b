"""What a customer can do while they wait for a person."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel

from services.api.auth import AnyCaller, TheDesk
from services.settings import Email
from stores.errors import Conflict

router = APIRouter(prefix="/v1/conversations/{conversation_id}/ticket", tags=["tickets"])

ADDRESSES_OF_A_CUSTOMER, MAILS_TO_AN_ADDRESS = "5/day", "3/day"


class Contact(BaseModel):
    email: Email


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
