"""The queue, and what operators do with a ticket."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from agent.conversations.transcript import WITH_PEOPLE
from agent.handoff.queue import newest_tickets
from services.api.attachments import as_download
from services.console.access import Admin, AnyOperator, Typed
from services.console.opened import opened_conversation
from stores.sql import EVERYONE

router = APIRouter()

LONGEST_QUEUE = 1000


@router.get("/")
@router.get("/inbox")
@router.get("/inbox/{conversation_id}")
def inbox(visit: AnyOperator, conversation_id: str = "", trace: str = "") -> Response:
    queue = newest_tickets(visit.desk.database, LONGEST_QUEUE, WITH_PEOPLE)[::-1]
    visit.audit("view inbox")
    return visit.page("inbox", queue=queue, **opened_conversation(visit, conversation_id, trace))


@router.post("/inbox/{conversation_id}/take-over")
def take_over(conversation_id: str, visit: AnyOperator) -> Response:
    visit.desk.tickets.take_over(conversation_id, visit.operator.name)
    visit.audit("claim", conversation_id)
    return visit.done(f"/inbox/{conversation_id}")


@router.post("/inbox/{conversation_id}/tickets/{ticket_id}")
def act(
    conversation_id: str,
    ticket_id: str,
    visit: AnyOperator,
    action: Annotated[Literal["reply", "resolve", "hand back"], Form()],
    text: Typed = "",
) -> Response:
    tickets = visit.desk.tickets
    if action == "reply":
        tickets.reply(ticket_id, visit.operator.name, text)
    elif action == "resolve":
        tickets.resolve(ticket_id, text)
    else:
        tickets.release(ticket_id, "handed_back")
    visit.audit(action, ticket_id)
    if action == "reply":
        return visit.done(f"/inbox/{conversation_id}")
    return visit.done("/inbox", "Resolved." if action == "resolve" else "Handed back to the assistant.")


@router.get("/attachments/{attachment_id}")
def attachment(attachment_id: str, visit: AnyOperator) -> Response:
    found = visit.desk.attachments.get(EVERYONE, attachment_id)
    visit.audit("view attachment", f"{found.customer_id}/{found.id}")
    return as_download(found)


@router.post("/pause")
def pause(visit: Admin, paused: Annotated[bool, Form()]) -> Response:
    visit.desk.pause.set(paused)
    visit.audit("pause" if paused else "resume")
    return visit.done("/inbox")
