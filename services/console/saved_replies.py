"""The team's saved replies."""

from fastapi import APIRouter, Response

from agent.handoff.notes import as_tag
from agent.handoff.saved_replies import LONGEST_NAME, LONGEST_TEXT, delete_reply, save_reply, saved_replies
from services.console.access import AnyOperator, Typed
from services.console.forms import Saving

router = APIRouter(prefix="/saved-replies")


@router.get("")
def listed(visit: AnyOperator) -> Response:
    replies = saved_replies(visit.desk.database)
    return visit.page("saved_replies", replies=replies, longest_name=LONGEST_NAME, longest_text=LONGEST_TEXT)


@router.post("")
def save(visit: AnyOperator, name: Typed, text: Typed, saving: Saving) -> Response:
    text, stored = (
        text.replace("\r\n", "\n"),
        {each.name: each.text for each in saved_replies(visit.desk.database)},
    )
    saving.ask_first(f"a reply named /{as_tag(name)}", stored.get(as_tag(name)), text)
    save_reply(visit.desk.database, name, text)
    visit.audit("save reply", name)
    return visit.done("/saved-replies", "Saved.")


@router.post("/delete")
def delete(visit: AnyOperator, name: Typed) -> Response:
    delete_reply(visit.desk.database, name)
    visit.audit("delete saved reply", name)
    return visit.done("/saved-replies", "Deleted.")
