"""One reply: its rating, its place in the answer cache, and its trace."""

from typing import Literal

from fastapi import APIRouter, Depends
from pydantic import BaseModel

from agent.reports.trace import Trace, read_trace
from services.api.auth import AnyCaller, TheDesk, backend_only
from stores.sql import EVERYONE

router = APIRouter(prefix="/v1", tags=["conversations"])


class Rating(BaseModel):
    rating: Literal["up", "down"] | None


@router.put("/messages/{message_id}/rating")
def rate_reply(message_id: str, body: Rating, caller: AnyCaller) -> Rating:
    """Rate a reply, or take the rating back. A thumbs-down also withdraws it from the answer cache."""
    caller.desk.transcripts.rate(caller.scope(), message_id, body.rating)
    if body.rating == "down":
        caller.desk.cache.withdraw(caller.scope(), message_id)
    return body


@router.delete("/messages/{message_id}/cached-answer", dependencies=[Depends(backend_only)])
def withdraw_answer(message_id: str, desk: TheDesk) -> dict[str, int]:
    """Stop giving this reply to other customers from the answer cache."""
    return {"withdrawn": desk.cache.withdraw(EVERYONE, message_id)}


@router.get(
    "/messages/{message_id}/trace",
    dependencies=[Depends(backend_only)],
    response_model_exclude={"story": {"sent"}},  # it may quote a memory that has since been deleted
)
def trace_reply(message_id: str, desk: TheDesk) -> Trace:
    """Read how a reply came about: plan, tool calls, evidence, check, tokens, cost and timings."""
    return read_trace(desk.database, EVERYONE, message_id)
