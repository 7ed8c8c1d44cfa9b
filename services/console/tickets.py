"""What operators do with a ticket."""

from asyncio import to_thread
from typing import Annotated

from fastapi import APIRouter, Form, Response

from agent.handoff.deliveries import retry_deliveries
from agent.handoff.notes import add_note, change_tags
from agent.handoff.suggestions import discard_suggestion
from agent.handoff.tickets import Action
from services.console.access import AnyOperator, Typed, Visit
from services.settings import Email

router = APIRouter(prefix="/inbox/{conversation_id}")

ENDINGS = {"resolve": "Resolved.", "hand back": "Handed back to the assistant."}


@router.post("/take-over")
def take_over(conversation_id: str, visit: AnyOperator, replacing: Typed = "") -> Response:
    visit.desk.tickets.take_over(conversation_id, visit.operator.name, replacing=replacing or None)
    return _done(visit, "take over" if replacing else "claim", conversation_id)


@router.post("/tickets/{ticket_id}")
def act(
    ticket_id: str,
    visit: AnyOperator,
    action: Annotated[Action, Form()],
    text: Typed = "",
    resolution: Typed = "",
    seen: Annotated[int | None, Form(ge=0, lt=2**31)] = None,
) -> Response:
    visit.desk.tickets.act_as_owner(
        ticket_id,
        visit.operator.name,
        action,
        text=text.replace("\r\n", "\n"),
        resolution=resolution,
        seen=seen,
    )
    if action == "reply":
        return _done(visit, action, ticket_id)
    visit.audit(action, ticket_id)
    return visit.done("/inbox", ENDINGS[action])


@router.post("/tickets/{ticket_id}/assign")
def assign(
    ticket_id: str, visit: AnyOperator, owner: Annotated[Typed, Form(max_length=200)] = ""
) -> Response:
    visit.desk.tickets.assign(ticket_id, owner or None, visit.operator.name)
    return _done(visit, f"assign to {owner}" if owner else "unassign", ticket_id)


@router.post("/tickets/{ticket_id}/address")
def set_address(ticket_id: str, visit: AnyOperator, email: Annotated[Email, Form()]) -> Response:
    visit.desk.tickets.leave_address(ticket_id, email, is_confirmed=False)
    return _done(visit, "set address", ticket_id)


@router.post("/tickets/{ticket_id}/notes")
def note(ticket_id: str, visit: AnyOperator, text: Typed = "") -> Response:
    add_note(visit.desk.database, ticket_id, visit.operator.name, text.replace("\r\n", "\n"))
    return _done(visit, "add note", ticket_id)


@router.post("/tickets/{ticket_id}/tags")
def tag(ticket_id: str, visit: AnyOperator, add: Typed = "", remove: Typed = "") -> Response:
    change_tags(visit.desk.database, ticket_id, add=add.split(","), remove=remove)
    return _done(visit, "change tags", ticket_id)


@router.post("/tickets/{ticket_id}/suggest")
async def suggest(ticket_id: str, visit: AnyOperator) -> Response:
    await visit.desk.agent.suggest(ticket_id, looking_back=True)
    return await to_thread(_done, visit, "ask for a draft", ticket_id)


@router.post("/tickets/{ticket_id}/discard")
def discard(ticket_id: str, visit: AnyOperator) -> Response:
    discard_suggestion(visit.desk.database, ticket_id, visit.operator.name)
    return _done(visit, "discard draft", ticket_id)


@router.post("/retry")
def retry(conversation_id: str, visit: AnyOperator) -> Response:
    retry_deliveries(visit.desk.database, conversation_id)
    return _done(visit, "retry delivery", conversation_id)


def _done(visit: Visit, action: str, subject: str) -> Response:
    visit.audit(action, subject)
    return visit.done(f"/inbox/{visit.request.path_params['conversation_id']}")
