"""All that came from one e-mail address. Its threads may be many customers, and none is a signed-in one."""

from asyncio import to_thread
from typing import Any

from fastapi import APIRouter, Depends

from services.api.auth import TheDesk, backend_only
from services.api.shapes import Str
from services.channels.mail.threads import customers_at
from services.jobs.waiting import wait_for_job

router = APIRouter(prefix="/v1/senders", tags=["customers"], dependencies=[Depends(backend_only)])


@router.get("/{address}/export")
def export_sender(address: Str, desk: TheDesk) -> dict[str, Any]:
    """Export all that is held about an e-mail sender, as a list of customers' exports."""
    return {"customers": [desk.privacy.export(each) for each in customers_at(desk.database, address)]}


@router.delete("/{address}")
async def erase_sender(address: Str, desk: TheDesk, wait: bool = False) -> dict[str, str]:
    """Erase an e-mail sender, with every thread. The mails in the mailbox itself stay."""
    customers = await to_thread(customers_at, desk.database, address)
    jobs = [await to_thread(desk.privacy.erase, each) for each in customers]
    for job_id in jobs if wait else []:
        await wait_for_job(desk.jobs, job_id)
    return {"status": "erased"}
