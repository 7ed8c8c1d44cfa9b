"""Every conversation, to search and to read."""

from fastapi import APIRouter, Response

from agent.conversations.browse import count_conversations, find_conversations
from agent.conversations.filters import Filters
from services.console.access import AnyOperator
from services.console.forms import read_query
from services.console.opened import opened_conversation
from stores.sql import EVERYONE

router = APIRouter()


class View(Filters):
    after: str = ""
    trace: str = "last"


@router.get("/conversations")
@router.get("/conversations/{conversation_id}")
def conversations(visit: AnyOperator, conversation_id: str = "") -> Response:
    digests, given = visit.desk.digests, visit.request.query_params
    view, problem = read_query(visit, View)
    opened = opened_conversation(visit, conversation_id, view.trace) if view else {}
    visit.audit("view conversations")
    return visit.page(
        "conversations",
        400 if problem else 200,
        problem=problem,
        listing=view and find_conversations(digests, view, view.after),
        total=count_conversations(digests, view) if view and not opened else None,
        view=view,
        brands=visit.desk.profile_file.profile().brands,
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
