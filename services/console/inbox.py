"""The queue and the conversations: a list, the transcript, and what is known of the customer."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Query, Response

from agent.conversations.browse import PAGE, newest_conversations
from agent.conversations.summary import what_was_tried
from agent.conversations.transcript import WITH_PEOPLE
from agent.handoff.queue import newest_tickets
from agent.reports.trace import read_trace
from services.api.attachments import as_download
from services.console.access import Admin, AnyOperator, Typed, Visit
from stores.sql import EVERYONE

router = APIRouter()

LONGEST_QUEUE = 1000


@router.get("/")
@router.get("/inbox")
@router.get("/inbox/{conversation_id}")
def inbox(visit: AnyOperator, conversation_id: str = "", trace: str = "") -> Response:
    queue = newest_tickets(visit.desk.database, LONGEST_QUEUE, WITH_PEOPLE)[::-1]
    visit.audit("view inbox")
    return visit.page("inbox", queue=queue, **_opened(visit, conversation_id, trace))


@router.get("/conversations")
@router.get("/conversations/{conversation_id}")
def conversations(
    visit: AnyOperator,
    conversation_id: str = "",
    trace: str = "last",
    page: Annotated[int, Query(ge=0, lt=10**6)] = 0,
) -> Response:
    listed = newest_conversations(visit.desk.database, page)
    visit.audit("view conversations")
    opened = _opened(visit, conversation_id, trace)
    return visit.page("conversations", listed=listed, page=page, has_more=len(listed) == PAGE, **opened)


def _opened(visit: Visit, conversation_id: str, trace: str) -> dict[str, Any]:
    if not conversation_id:
        return {}
    desk = visit.desk
    conversation, messages, ticket = desk.transcripts.read(EVERYONE, conversation_id)
    customer_id, replies = conversation.customer_id, [message.id for message in messages if message.outcome]
    traced = "".join(replies[-1:]) if trace == "last" else trace if trace in replies else ""
    visit.audit("view conversation", f"{customer_id}/{conversation.id}")
    return {
        "conversation": conversation,
        "customer": desk.customers.get(customer_id),
        "messages": messages,
        "ticket": ticket,
        "tried": what_was_tried(messages),
        "attachments": desk.attachments.of(customer_id, conversation.id),
        "memories": desk.recall.ranked(customer_id, None, 50),
        "traced": traced,
        "trace": traced and read_trace(desk.database, customer_id, traced),
    }


@router.post("/conversations/{conversation_id}/replies/{message_id}/withdraw")
def withdraw(conversation_id: str, message_id: str, visit: AnyOperator) -> Response:
    was_shared = visit.desk.cache.withdraw(EVERYONE, message_id)
    visit.audit("withdraw answer", message_id)
    notice = (
        "Other customers no longer get this answer from the cache."
        if was_shared
        else "This answer is not in the cache."
    )
    return visit.done(f"/conversations/{conversation_id}", notice)


@router.post("/inbox/{conversation_id}/take-over")
def take_over(conversation_id: str, visit: AnyOperator) -> Response:
    visit.desk.tickets.take_over(conversation_id, visit.operator.name)
    visit.audit("claim", conversation_id)
    return visit.done(f"/inbox/{conversation_id}")


@router.post("/inbox/{conversation_id}/tickets/{ticket_id}")
def act(
    conversation_id: str,
    ticket_id: str,
    visit: AnyOperator,
    action: Annotated[Literal["reply", "resolve", "hand back"], Form()],
    text: Typed = "",
) -> Response:
    tickets = visit.desk.tickets
    if action == "reply":
        tickets.reply(ticket_id, visit.operator.name, text)
    elif action == "resolve":
        tickets.resolve(ticket_id, text)
    else:
        tickets.release(ticket_id, "handed_back")
    visit.audit(action, ticket_id)
    if action == "reply":
        return visit.done(f"/inbox/{conversation_id}")
    return visit.done("/inbox", "Resolved." if action == "resolve" else "Handed back to the assistant.")


@router.get("/attachments/{attachment_id}")
def attachment(attachment_id: str, visit: AnyOperator) -> Response:
    found = visit.desk.attachments.get(EVERYONE, attachment_id)
    visit.audit("view attachment", f"{found.customer_id}/{found.id}")
    return as_download(found)


@router.post("/pause")
def pause(visit: Admin, paused: Annotated[bool, Form()]) -> Response:
    visit.desk.pause.set(paused)
    visit.audit("pause" if paused else "resume")
    return visit.done("/inbox")
