"""Starting, listing, reading and closing conversations."""

from asyncio import to_thread
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from agent.answer.quote import preview
from agent.conversations.overview import (
    Overview,
    count_unread,
    is_being_answered,
    mark_read,
    recent_conversations,
)
from agent.events import Choice, Citation
from agent.handoff.satisfaction import ticket_to_rate
from agent.replying import shown_text
from services.api.auth import AnyCaller
from services.api.shapes import FromRow
from services.jobs.waiting import wait_for_job
from services.web.markdown import as_html
from services.wiring import Desk
from stores.audiences import brand_of
from stores.tables import Conversation, Message, Ticket, now

router = APIRouter(prefix="/v1", tags=["conversations"])


class MessageView(FromRow):
    id: str
    position: int
    role: str
    content: str
    original: str | None = Field(
        description="An e-mail's whole text, if `content` is only what is new in it."
    )
    client_id: str | None
    outcome: str | None
    awaits: str | None
    rating: str | None
    citations: list[Citation]
    choices: list[Choice]
    created_at: datetime


class Rendered(BaseModel):
    content: str = Field(description="Without the numbered list of its choices.")
    quotes: list[str] = Field(description="One for each citation.")
    previews: list[str] = Field(description="The first line of each choice, as plain text.")


class ShownMessage(MessageView):
    left_to_people: bool = Field(description="Of a customer's message: the assistant does not answer it.")
    html: Rendered | None = Field(
        None, description="Of a reply, when `html` is asked for. It is safe to show."
    )


class AttachmentView(FromRow):
    id: str
    name: str
    created_at: datetime


class Waiting(BaseModel):
    status: str
    email: str | None
    away: str = Field(description="When to expect a reply, outside office hours.")
    opens_at: datetime | None = Field(description="The same, as a time.")
    may_withdraw: bool = Field(description="Whether the assistant would take the conversation back.")


class ToRate(BaseModel):
    ticket_id: str
    score: int | None = Field(description="Null until the customer has given one.")


class ConversationView(BaseModel):
    id: str
    closed: bool
    ticket: Waiting | None = Field(description="Set while the conversation is with people.")
    satisfaction: ToRate | None = Field(
        description="Set from a ticket's resolving until the customer writes again."
    )
    answering: bool = Field(description="Whether a reply from the assistant is on its way.")
    unread: int
    messages: list[ShownMessage]
    attachments: list[AttachmentView]


class Read(BaseModel):
    position: int = Field(ge=0, lt=2**31, description="Of the last message that the customer has seen.")


@router.get("/customers/{customer}/conversations/recent")
def list_own_conversations(
    customer: str, caller: AnyCaller, limit: Annotated[int, Query(ge=1, le=1000)] = 50
) -> dict[str, list[Overview]]:
    """List a customer's conversations, with their unread replies: those with people first, then the newest."""
    return {"conversations": recent_conversations(caller.desk.database, caller.customer_id(customer), limit)}


@router.post("/customers/{customer}/conversations/new")
def start_conversation(customer: str, caller: AnyCaller) -> dict[str, str]:
    """Start an empty conversation, to attach a file before the first message."""
    return {"id": caller.desk.transcripts.start(caller.customer_id(customer, add=True)).id}


@router.get("/conversations/{conversation_id}")
def read_conversation(
    conversation_id: str,
    caller: AnyCaller,
    after: Annotated[int, Query(ge=0, lt=2**31)] = 0,
    html: bool = False,
) -> ConversationView:
    """Read a conversation, or only its messages `after` a position. `html` also renders the replies."""
    desk, scope = caller.desk, caller.scope()
    # Asked before the messages are read, so that a reply is either among them or announced.
    answering = is_being_answered(desk.database, scope, conversation_id)
    conversation, messages, ticket = desk.transcripts.read(scope, conversation_id, after)
    return ConversationView(
        id=conversation.id,
        closed=conversation.closed,
        ticket=ticket and _waiting(ticket, conversation, desk),
        satisfaction=None if ticket else _to_rate(conversation, desk),
        answering=answering,
        unread=count_unread(desk.database, scope, conversation.id),
        messages=[_shown(message, html=html) for message in messages],
        attachments=[
            AttachmentView.model_validate(each) for each in desk.attachments.of(scope, conversation.id)
        ],
    )


def _to_rate(conversation: Conversation, desk: Desk) -> ToRate | None:
    with desk.database.customer(conversation.customer_id) as session:
        ticket = ticket_to_rate(session, conversation.id)
    is_the_last_word = ticket and ticket.ended_at and conversation.updated_at <= ticket.ended_at
    if not (ticket and is_the_last_word and desk.profile_file.profile().ask_satisfaction):
        return None
    return ToRate(ticket_id=ticket.id, score=ticket.satisfaction)


def _waiting(ticket: Ticket, conversation: Conversation, desk: Desk) -> Waiting:
    profile = desk.steering.profile(brand_of(conversation.attributes))
    is_answered = not desk.pause.reason() and desk.rollout.includes(ticket.customer_id)
    opens_at = profile.office_hours.next_opening(now()) if profile.office_hours else None
    return Waiting(
        status=ticket.status,
        email=ticket.email,
        away=profile.away_notice(now()),
        opens_at=opens_at,
        may_withdraw=ticket.status == "open" and is_answered,
    )


def _shown(message: Message, *, html: bool) -> ShownMessage:
    shown = ShownMessage.model_validate(message)
    if html and message.role != "user":
        quotes = [as_html(citation.quote) for citation in shown.citations]
        shown.html = Rendered(
            content=as_html(shown_text(message), is_typed=message.is_typed),
            quotes=quotes,
            previews=list(map(preview, shown.choices)),
        )
    return shown


@router.put("/conversations/{conversation_id}/read")
def mark_as_read(conversation_id: str, body: Read, caller: AnyCaller) -> Read:
    """Say how far the customer has read."""
    return Read(position=mark_read(caller.desk.database, caller.scope(), conversation_id, body.position))


@router.post("/conversations/{conversation_id}/close")
async def close_conversation(conversation_id: str, caller: AnyCaller, wait: bool = False) -> dict[str, str]:
    """Close a conversation, and learn from it now. A new message opens it again."""
    job_id = await to_thread(caller.desk.archive.close, await to_thread(caller.scope), conversation_id)
    if wait:
        await wait_for_job(caller.desk.jobs, job_id)
    return {"id": conversation_id, "status": "closed"}
