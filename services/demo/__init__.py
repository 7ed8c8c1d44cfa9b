"""A made-up shop to try Frontdesk on."""

from asyncio import to_thread
from contextlib import suppress
from pathlib import Path

from fastapi import APIRouter, Request, Response
from sqlalchemy import select

from agent.reports.trace import read_trace
from services.access.tokens import is_of_the_demo
from services.api.auth import AnyCaller
from services.demo import shop
from services.demo.samples import CUSTOMERS, add_samples
from services.jobs.waiting import wait_for_job
from services.web.pages import templates
from services.wiring import Desk
from stores.errors import NotFound
from stores.tables import Customer

router = APIRouter(include_in_schema=False)
router.include_router(shop.router)


async def load_demo(desk: Desk, *, wait: bool) -> None:
    stored = [await to_thread(desk.documents.put, name, content) for name, content in _articles().items()]
    await to_thread(add_samples, desk.database, desk.steering.profile().replies)
    for document in stored if wait else []:
        await wait_for_job(desk.jobs, document.job_id)


def remove_demo(desk: Desk) -> None:
    """Its customers, and its articles, unless someone has replaced one with their own."""
    made_up = select(Customer).where(Customer.id.in_(CUSTOMERS) | Customer.name.startswith("demo-"))
    with desk.database.staff() as session:
        customers = session.scalars(made_up).all()
    for customer in customers:
        if customer.id in CUSTOMERS or is_of_the_demo(customer.name):
            desk.privacy.erase(customer.id)
    for name, content in _articles().items():
        with suppress(NotFound):
            if desk.documents.holds(name, content):
                desk.documents.remove(name)


def _articles() -> dict[str, bytes]:
    paths = sorted(Path(__file__).with_name("articles").glob("*.md"))
    return {f"demo/{path.name}": path.read_bytes() for path in paths}


@router.get("/demo/trace/{message_id}")
def own_trace(message_id: str, request: Request, caller: AnyCaller) -> Response:
    """Only in the demo may customers see their own traces, and not the sentences that were held back."""
    trace = read_trace(caller.desk.database, caller.scope(), message_id, with_unsent=False)
    return templates.TemplateResponse(request, "trace.html", {"trace": trace})
