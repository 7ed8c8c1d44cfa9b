"""A customer as a whole: importing their past, exporting and erasing."""

from asyncio import to_thread
from typing import Any, Literal

from fastapi import APIRouter, Depends
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from agent.customers.export import export
from services.api.auth import AnyCaller, TheDesk, backend_only
from services.api.shapes import Moment, Str
from services.jobs.waiting import wait_for_job
from services.wiring import Desk
from stores.tables import now

router = APIRouter(prefix="/v1", tags=["customers"])


class PastMessage(BaseModel):
    role: Literal["user", "assistant", "operator"]
    content: Str


class PastConversation(BaseModel):
    messages: list[PastMessage] = Field(min_length=1, max_length=1000)
    held_at: Moment | None = Field(None, description="When it took place. Default: now.")


@router.post("/customers/{customer}/conversations", dependencies=[Depends(backend_only)])
async def import_conversation(
    customer: str, body: PastConversation, caller: AnyCaller, wait: bool = False
) -> dict[str, str]:
    """Import a past transcript, and learn from it."""
    customer_id = await to_thread(caller.customer_id, customer, add=True)
    messages = [(str(message.role), message.content) for message in body.messages]
    held_at = min(body.held_at or now(), now())
    conversation_id, job_id = await to_thread(caller.desk.archive.bring_in, customer_id, messages, held_at)
    if wait:
        await wait_for_job(caller.desk.jobs, job_id)
    return {"conversation_id": conversation_id}


@router.get("/customers/{customer}/export", response_model=dict[str, Any])
def export_customer(customer: str, caller: AnyCaller) -> StreamingResponse:
    """Export all that is held about a customer."""
    return export_response(caller.desk, caller.customer_id(customer), for_staff=not caller.customer)


def export_response(desk: Desk, customer_id: str, *, for_staff: bool = True) -> StreamingResponse:
    customer = desk.customers.get(customer_id)
    if for_staff:
        desk.digests.catch_up()
    pieces = export(desk.database, customer, for_staff=for_staff)
    headers = {"Content-Disposition": "attachment; filename=customer.json"}
    return StreamingResponse(pieces, media_type="application/json", headers=headers)


@router.delete("/customers/{customer}")
async def erase_customer(customer: str, caller: AnyCaller, wait: bool = False) -> dict[str, str]:
    """Erase a customer. Their rows go at once; `wait` also waits for the vectors and the freed bytes."""
    customer_ids = await to_thread(caller.customer_ids, customer)
    jobs = [await to_thread(caller.desk.privacy.erase, each) for each in customer_ids]
    for job_id in jobs if wait else []:
        await wait_for_job(caller.desk.jobs, job_id)
    return {"status": "erased"}


@router.get("/erasures", dependencies=[Depends(backend_only)])
def list_erasures(desk: TheDesk) -> dict[str, list[str]]:
    """List the internal ids of erased customers and deleted memories, for `frontdesk restore --erased`."""
    return {"erasures": desk.privacy.erased()}
