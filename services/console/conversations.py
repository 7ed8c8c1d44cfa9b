"""Every conversation, to search and to read."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from agent.conversations.browse import count_conversations, find_conversations
from agent.conversations.filters import Filters
from services.console.access import AnyOperator
from services.console.opened import opened_conversation
from stores.sql import EVERYONE

router = APIRouter()


class View(Filters):
    after: str = ""
    trace: str = "last"


@router.get("/conversations")
@router.get("/conversations/{conversation_id}")
def conversations(visit: AnyOperator, view: Annotated[View, Query()]) -> Response:
    digests, given = visit.desk.digests, visit.request.query_params
    opened = opened_conversation(visit, visit.request.path_params.get("conversation_id", ""), view.trace)
    listing = find_conversations(digests, view, view.after)
    visit.audit("view conversations")
    return visit.page(
        "conversations",
        listing=listing,
        total=None if opened else count_conversations(digests, view),
        view=view,
        chosen={name: given[name] for name in Filters.model_fields if given.get(name, "").strip()},
        **opened,
    )


@router.post("/conversations/{conversation_id}/replies/{message_id}/withdraw")
def withdraw(conversation_id: str, message_id: str, visit: AnyOperator) -> Response:
    was_shared = visit.desk.cache.withdraw(EVERYONE, message_id)
    visit.audit("withdraw answer", message_id)
    notice = (
        "Other customers no longer get this answer from the cache."
        if was_shared
        else "This answer is not in the cache."
    )
    return visit.done(f"/conversations/{conversation_id}", notice)
