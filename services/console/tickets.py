"""What operators do with a ticket."""

import re
from asyncio import to_thread
from difflib import get_close_matches
from typing import Annotated

from fastapi import APIRouter, Form, Response

from agent.handoff.deliveries import retry_deliveries
from agent.handoff.notes import add_note, change_tags
from agent.handoff.saved_replies import saved_replies
from agent.handoff.suggestions import discard_suggestion
from agent.handoff.tickets import Action
from services.api.shapes import CustomersEmail
from services.console.access import AnyOperator, Typed, Visit
from services.console.forms import AreYouSure, Pressed

router = APIRouter(prefix="/inbox/{conversation_id}")

ENDINGS = {"resolve": "Resolved.", "hand back": "Handed back to the assistant."}
_SLASH_AND_NAME = re.compile(r"(?m)(?:(?P<opens>^[ \t]*)|(?<=\s))/(?P<name>\w[\w-]*+)(?!/|\.\w)")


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
    insist: Pressed = False,
) -> Response:
    if not insist:
        _ask_about_a_slash(visit, text)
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


@router.post("/tickets/{ticket_id}/move")
def move(ticket_id: str, visit: AnyOperator, team: Typed = "") -> Response:
    ticket = visit.desk.tickets.move(ticket_id, team or None, visit.operator.name)
    return _done(visit, f"move to {ticket.team or 'everyone'}", ticket_id)


@router.post("/tickets/{ticket_id}/address")
def set_address(ticket_id: str, visit: AnyOperator, email: Annotated[CustomersEmail, Form()]) -> Response:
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


def _ask_about_a_slash(visit: Visit, text: str) -> None:
    """A line that begins with /name, or a word that is near to a saved reply's, was meant to call one up."""
    found = list(_SLASH_AND_NAME.finditer(text[:5000]))
    names = [each.name.partition(" ")[0] for each in saved_replies(visit.desk.database)] if found else []
    for word in found:
        if word["opens"] is not None or get_close_matches(word["name"].lower(), names):
            raise AreYouSure(
                f"“/{word['name']}” looks like the name of a saved reply. The customer would get it as you typed it.",
                "Send as it is",
            )


def _done(visit: Visit, action: str, subject: str) -> Response:
    visit.audit(action, subject)
    return visit.done(f"/inbox/{visit.request.path_params['conversation_id']}")
