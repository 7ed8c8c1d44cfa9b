"""The queue of tickets, beside the opened conversation."""

from math import ceil
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from agent.customers.names import display_name
from agent.handoff.views import PAGE, count_views, count_waiting_for, news_for, page_of_view, views_of
from services.api.attachments import as_download
from services.console.access import AnyOperator
from services.console.forms import PageNumber
from services.console.opened import opened_conversation
from stores.sql import EVERYONE

router = APIRouter()


@router.get("/")
@router.get("/inbox")
@router.get("/inbox/{conversation_id}")
def inbox(
    visit: AnyOperator,
    conversation_id: str = "",
    view: str = "open",
    q: Annotated[str, Query(max_length=200)] = "",
    page: PageNumber = 1,
    trace: str = "",
) -> Response:
    desk, profile = visit.desk, visit.desk.steering.profile()
    views = views_of(visit.operator.name, profile, desk.teams.all())
    opened = opened_conversation(visit, conversation_id, trace)  # first, as it marks its ticket as read
    queue, found = page_of_view(desk.digests, views, view, q.strip(), page)
    visit.audit("view inbox")
    return visit.page(
        "inbox",
        queue=queue,
        sizes=count_views(desk.database, views),
        view_names=list(views),
        has_a_target=bool(profile.first_reply_minutes),
        view=view,
        q=q.strip(),
        page=page,
        pages=ceil(found / PAGE),
        share=visit.desk.rollout.share(),
        has_a_mailbox=bool(visit.desk.settings.imap_url),
        **opened,
    )


@router.get("/waiting")
def waiting(visit: AnyOperator) -> dict[str, Any]:
    """For the count in the tab's title, and for notifications."""
    database, name = visit.desk.database, visit.operator.name
    news = [
        {
            "id": each.message_id,
            "conversation": each.conversation_id,
            "name": display_name(each.customer),
            "text": each.preview,
        }
        for each in news_for(database, name)
    ]
    return {"count": count_waiting_for(database, name), "news": news}


@router.get("/attachments/{attachment_id}")
def attachment(attachment_id: str, visit: AnyOperator) -> Response:
    found = visit.desk.attachments.get(EVERYONE, attachment_id)
    visit.audit("view attachment", f"{found.customer_id}/{found.id}")
    return as_download(found)
