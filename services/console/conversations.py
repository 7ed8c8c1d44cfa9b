"""Every conversation, to browse."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from agent.conversations.browse import PAGE, newest_conversations
from services.console.access import AnyOperator
from services.console.opened import opened_conversation
from stores.sql import EVERYONE

router = APIRouter()


@router.get("/conversations")
@router.get("/conversations/{conversation_id}")
def conversations(
    visit: AnyOperator,
    conversation_id: str = "",
    trace: str = "last",
    page: Annotated[int, Query(ge=0, lt=10**6)] = 0,
) -> Response:
    listed = newest_conversations(visit.desk.database, page)
    visit.audit("view conversations")
    opened = opened_conversation(visit, conversation_id, trace)
    return visit.page("conversations", listed=listed, page=page, has_more=len(listed) == PAGE, **opened)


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
