"""Approving or rejecting an action that a customer has confirmed."""

from asyncio import to_thread

from fastapi import APIRouter, Response

from agent.actions.progress import Progress
from services.console.access import AnyOperator

router = APIRouter()


@router.post("/actions/{action_id}/approve")
async def approve(action_id: str, visit: AnyOperator) -> Response:
    record = await to_thread(visit.desk.performer.ledger.get, action_id)
    if (
        record.decided_by != visit.operator.name or record.status == Progress.REJECTED
    ):  # or the form was sent twice
        record = await visit.desk.settling.approve(action_id, visit.operator.name)
    result = "and done" if record.status == Progress.DONE else f"but its result is “{record.status}”"
    return visit.done(f"/inbox/{record.conversation_id}", f"Approved, {result}. The customer has been told.")


@router.post("/actions/{action_id}/reject")
def reject(action_id: str, visit: AnyOperator) -> Response:
    record = visit.desk.performer.ledger.get(action_id)
    if (record.decided_by, record.status) != (visit.operator.name, Progress.REJECTED):
        record = visit.desk.settling.reject(action_id, visit.operator.name)
    return visit.done(f"/inbox/{record.conversation_id}", "Rejected. You can tell the customer why.")
