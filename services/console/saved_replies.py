"""The team's saved replies."""

from fastapi import APIRouter, Response

from agent.handoff.saved_replies import LONGEST_NAME, LONGEST_TEXT, delete_reply, save_reply, saved_replies
from services.console.access import AnyOperator, Typed

router = APIRouter(prefix="/saved-replies")


@router.get("")
def listed(visit: AnyOperator) -> Response:
    replies = saved_replies(visit.desk.database)
    return visit.page("saved_replies", replies=replies, longest_name=LONGEST_NAME, longest_text=LONGEST_TEXT)


@router.post("")
def save(visit: AnyOperator, name: Typed, text: Typed) -> Response:
    save_reply(visit.desk.database, name, text.replace("\r\n", "\n"))
    visit.audit("save reply", name)
    return visit.done("/saved-replies", "Saved.")


@router.post("/delete")
def delete(visit: AnyOperator, name: Typed) -> Response:
    delete_reply(visit.desk.database, name)
    visit.audit("delete saved reply", name)
    return visit.done("/saved-replies", "Deleted.")
