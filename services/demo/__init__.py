"""A made-up shop to try Frontdesk on."""

from asyncio import to_thread
from pathlib import Path

from fastapi import APIRouter, Request, Response

from agent.reports.trace import read_trace
from services.api.auth import AnyCaller
from services.demo import shop
from services.demo.samples import add_samples
from services.jobs.waiting import wait_for_job
from services.web.pages import templates
from services.wiring import Desk

router = APIRouter(include_in_schema=False)
router.include_router(shop.router)


async def load_demo(desk: Desk, *, wait: bool) -> None:
    articles = sorted(Path(__file__).with_name("articles").glob("*.md"))
    stored = [
        await to_thread(desk.documents.put, f"demo/{path.name}", path.read_bytes()) for path in articles
    ]
    await to_thread(add_samples, desk.database, desk.profile.replies)
    for document in stored if wait else []:
        await wait_for_job(desk.jobs, document.job_id)


@router.get("/demo/trace/{message_id}")
def own_trace(message_id: str, request: Request, caller: AnyCaller) -> Response:
    """Only in the demo may customers see their own traces, which show sentences that were held back."""
    trace = read_trace(caller.desk.database, caller.scope(), message_id)
    return templates.TemplateResponse(request, "trace.html", {"trace": trace})
