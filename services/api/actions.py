"""Confirmed actions, for the company's side."""

from datetime import datetime
from typing import Annotated, Any, Self

from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel, Field

from services.api.auth import TheDesk, backend_only
from services.api.shapes import Str
from services.api.tickets import ByOperator
from stores.tables import ActionRecord

router = APIRouter(prefix="/v1", tags=["actions"], dependencies=[Depends(backend_only)])


class ActionView(BaseModel):
    id: str = Field(description="Also its idempotency key.")
    conversation_id: str
    ticket_id: str | None
    name: str
    arguments: dict[str, Any]
    question: str = Field(description="What the customer said yes to.")
    status: str = Field(
        description="needs_approval, rejected, lapsed, sending, done, refused, failed or unknown."
    )
    message: str = Field(description="What your API had to say.")
    decided_by: str | None
    created_at: datetime

    @classmethod
    def of(cls, record: ActionRecord, status: str | None = None) -> Self:
        return cls.model_validate(vars(record) | {"status": status or record.status})


@router.get("/actions")
def list_actions(
    desk: TheDesk, conversation_id: Str | None = None, limit: Annotated[int, Query(ge=1, le=10_000)] = 100
) -> dict[str, list[ActionView]]:
    """List the actions that customers have confirmed, newest first."""
    listed = desk.settling.newest(conversation_id, limit)
    return {"actions": [ActionView.of(each.record, each.status) for each in listed]}


@router.post("/actions/{action_id}/approve")
async def approve_action(action_id: str, desk: TheDesk, body: ByOperator | None = None) -> ActionView:
    """Approve an action that waits for it. It is sent at once, and the customer is told the result."""
    return ActionView.of(await desk.settling.approve(action_id, (body or ByOperator()).operator))


@router.post("/actions/{action_id}/reject")
def reject_action(action_id: str, desk: TheDesk, body: ByOperator | None = None) -> ActionView:
    """Reject an action that waits for approval. The customer is told, and the ticket stays open."""
    return ActionView.of(desk.settling.reject(action_id, (body or ByOperator()).operator))
