"""Frontdesk as a Chatwoot agent bot. The webhook only stores the message; a job answers it."""

import hmac
import time
from asyncio import to_thread
from typing import Annotated, Any

from fastapi import APIRouter, Header, Request
from pydantic import BaseModel, ValidationError
from sqlalchemy import select

from agent.conversations.transcript import MAX_MESSAGE_CHARACTERS, WITH_PEOPLE
from services.access.tokens import Unauthorized
from services.api.auth import TheDesk
from services.api.shapes import Str
from services.channels.chatwoot_api import PENDING
from services.channels.relay import (
    FORWARDED,
    MAILED,
    WITH_A_FILE,
    WITHOUT_TEXT,
    end_as_forwarded,
    ticket_since,
)
from services.channels.signing import signature
from services.validation import describe
from services.wiring import Desk
from stores.errors import InvalidInput, NotFound
from stores.tables import Conversation, Job, Message, Ticket, now
from stores.text import shorten

router = APIRouter(prefix="/v1", tags=["chatwoot"])

MAX_AGE_SECONDS = 300


class Thing(BaseModel):
    id: int = 0


class Sender(Thing):
    identifier: Str | None = None
    type: str | None = None


class ContactInbox(Thing):
    hmac_verified: bool | None = False


class Thread(Thing):
    status: str = ""
    contact_inbox: ContactInbox | None = None


class LastMessage(Thing):
    account_id: int = 0


class Email(BaseModel):
    auto_reply: bool | None = False


class ContentAttributes(BaseModel):
    email: Email | None = None


class Webhook(Thing):
    """A message, or for the events named `conversation_*` a conversation."""

    event: str
    status: str | None = None
    messages: list[LastMessage] = []
    attachments: list[Any] | None = None
    message_type: str | int = ""
    private: bool = False
    content: Str | None = None
    content_attributes: ContentAttributes | None = None
    account: Thing = Thing()
    conversation: Thread = Thread()
    sender: Sender | None = None

    @property
    def address(self) -> str:
        account = self.account.id or next((each.account_id for each in self.messages), 0)
        return f"accounts/{account}/conversations/{self.conversation.id or self.id}"

    @property
    def email(self) -> Email | None:
        return self.content_attributes.email if self.content_attributes else None

    @property
    def shows_a_takeover(self) -> bool:
        """The conversation is no longer the bot's, or one of Chatwoot's own agents has written in it."""
        if self.event in ("conversation_opened", "conversation_resolved", "conversation_status_changed"):
            return self.status not in (None, PENDING)
        is_a_reply = (self.event, self.message_type, self.private) == ("message_created", "outgoing", False)
        return is_a_reply and self.sender is not None and self.sender.type == "user"


@router.post("/chatwoot")
async def receive_from_chatwoot(
    request: Request,
    desk: TheDesk,
    x_chatwoot_timestamp: Annotated[str, Header()] = "",
    x_chatwoot_signature: Annotated[str, Header()] = "",
) -> dict[str, str]:
    """Take a signed delivery from Chatwoot."""
    if not desk.settings.chatwoot_secret:
        raise NotFound("Chatwoot is not set up.")
    body = await request.body()
    expected = signature(desk.settings.chatwoot_secret, x_chatwoot_timestamp, body)
    if not hmac.compare_digest(expected.encode(), x_chatwoot_signature.encode()):
        raise Unauthorized("The signature is wrong. Chatwoot signs a bot's webhooks from version 4.13.")
    if abs(time.time() - int(x_chatwoot_timestamp)) > MAX_AGE_SECONDS:
        raise Unauthorized("The delivery is over five minutes old.")
    try:
        delivery = Webhook.model_validate_json(body)
    except ValidationError as error:
        raise InvalidInput(describe(error.errors()[0])) from error
    if delivery.shows_a_takeover:
        await to_thread(_stand_back, desk, delivery.address)
    state = delivery.event, delivery.message_type, delivery.private, delivery.conversation.status
    if state != ("message_created", "incoming", False, PENDING) or (
        delivery.email and delivery.email.auto_reply
    ):
        return {"status": "ignored"}
    await to_thread(_store, desk, delivery)
    return {"status": "accepted"}


def _customer_of(desk: Desk, delivery: Webhook) -> str:
    sender, inbox = delivery.sender or Sender(), delivery.conversation.contact_inbox or ContactInbox()
    if inbox.hmac_verified and sender.identifier:
        return desk.customers.find_or_add(sender.identifier)
    # Chatwoot merges contacts by an address that anyone can type, so the session is what counts.
    if inbox.id:
        who = f"session-{inbox.id}"
    else:
        who = f"contact-{sender.id}" if sender.id else f"conversation-{delivery.conversation.id}"
    return desk.customers.find_or_add(f"chatwoot-{delivery.account.id}-{who}", anonymous=True)


def _store(desk: Desk, delivery: Webhook) -> None:
    note = f"\n\n{WITH_A_FILE}" if delivery.attachments else ""
    text = shorten((delivery.content or "").strip(), MAX_MESSAGE_CHARACTERS - len(note))
    desk.transcripts.receive(
        _customer_of(desk, delivery),
        text + note if text else WITHOUT_TEXT,
        # A redelivery finds this, and adds nothing.
        client_id=f"chatwoot-{delivery.account.id}-{delivery.id}{MAILED if delivery.email else ''}",
        channel=delivery.address,
    )


def _stand_back(desk: Desk, address: str) -> None:
    """Records a takeover as a forwarded ticket, which stops any reply that is still to be sent."""
    said = select(Message).join(Conversation).where(Conversation.channel == address, Message.role == "user")
    with desk.database.staff() as session:
        if not (last := session.scalar(said.order_by(Message.created_at.desc()).limit(1))):
            return
        ticket = ticket_since(session, last)
        if not ticket and session.scalar(select(Job.id).where(Job.lane == f"relay:{last.conversation_id}")):
            session.add(
                Ticket(
                    customer_id=last.customer_id,
                    conversation_id=last.conversation_id,
                    reason="A colleague took over in Chatwoot.",
                    summary="",
                    status=FORWARDED,
                    ended_at=now(),
                )
            )
    if ticket and ticket.status in WITH_PEOPLE:
        end_as_forwarded(desk, ticket.id)
