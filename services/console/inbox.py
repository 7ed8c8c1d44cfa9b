"""The queue of tickets, beside the opened conversation."""

from math import ceil
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from agent.handoff.views import PAGE, count_views, count_waiting_for, page_of_view
from services.api.attachments import as_download
from services.console.access import AnyOperator
from services.console.opened import opened_conversation
from services.console.parameters import PageNumber
from stores.sql import EVERYONE

router = APIRouter()

View = Literal["open", "mine", "unassigned", "us", "customer", "resolved", "undelivered"]


@router.get("/")
@router.get("/inbox")
@router.get("/inbox/{conversation_id}")
def inbox(
    visit: AnyOperator,
    conversation_id: str = "",
    view: View = "open",
    q: Annotated[str, Query(max_length=200)] = "",
    page: PageNumber = 1,
    trace: str = "",
) -> Response:
    database, name = visit.desk.database, visit.operator.name
    opened = opened_conversation(visit, conversation_id, trace)  # first, as it marks its ticket as read
    queue, found = page_of_view(visit.desk.digests, name, view, q.strip(), page)
    visit.audit("view inbox")
    return visit.page(
        "inbox",
        queue=queue,
        sizes=count_views(database, name),
        view=view,
        q=q.strip(),
        page=page,
        pages=ceil(found / PAGE),
        share=visit.desk.rollout.share(),
        has_a_mailbox=bool(visit.desk.settings.imap_url),
        **opened,
    )


@router.get("/waiting")
def waiting(visit: AnyOperator) -> int:
    return count_waiting_for(visit.desk.database, visit.operator.name)


@router.get("/attachments/{attachment_id}")
def attachment(attachment_id: str, visit: AnyOperator) -> Response:
    found = visit.desk.attachments.get(EVERYONE, attachment_id)
    visit.audit("view attachment", f"{found.customer_id}/{found.id}")
    return as_download(found)
