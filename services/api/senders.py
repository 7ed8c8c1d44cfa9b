"""All that came from one e-mail address. Its threads may be many customers, and none is a signed-in one."""

from asyncio import to_thread
from collections.abc import Iterator, Sequence
from typing import Any

from fastapi import APIRouter, Depends
from fastapi.responses import StreamingResponse

from agent.customers.export import export
from services.api.auth import TheDesk, backend_only
from services.api.shapes import Str
from services.channels.mail.threads import customers_at
from services.jobs.waiting import wait_for_job
from services.wiring import Desk
from stores.tables import Customer

router = APIRouter(prefix="/v1/senders", tags=["customers"], dependencies=[Depends(backend_only)])


@router.get("/{address}/export", response_model=dict[str, Any])
def export_sender(address: Str, desk: TheDesk) -> StreamingResponse:
    """Export all that is held about an e-mail sender, as a list of customers' exports."""
    return export_of_threads(desk, customers_at(desk.database, address))


def export_of_threads(desk: Desk, customers: Sequence[Customer]) -> StreamingResponse:
    def pieces() -> Iterator[bytes]:
        yield b'{"customers":['
        for place, customer in enumerate(customers):
            if place:
                yield b","
            yield from export(desk.database, customer, for_staff=True)
        yield b"]}"

    headers = {"Content-Disposition": "attachment; filename=sender.json"}
    return StreamingResponse(pieces(), media_type="application/json", headers=headers)


@router.delete("/{address}")
async def erase_sender(address: Str, desk: TheDesk, wait: bool = False) -> dict[str, str]:
    """Erase an e-mail sender, with every thread. The mails in the mailbox itself stay."""
    customers = await to_thread(customers_at, desk.database, address)
    jobs = [await to_thread(desk.privacy.erase, each.id) for each in customers]
    for job_id in jobs if wait else []:
        await wait_for_job(desk.jobs, job_id)
    return {"status": "erased"}
