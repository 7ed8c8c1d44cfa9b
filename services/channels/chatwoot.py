"""Frontdesk as a Chatwoot agent bot. The webhook only stores the message; a job answers it."""

import hmac
import re
import time
from asyncio import to_thread
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import httpx
from fastapi import APIRouter, Header, Request
from pydantic import BaseModel, ValidationError

from agent.conversations.transcript import MAX_MESSAGE_CHARACTERS
from agent.events import Reply
from services.access.tokens import Unauthorized
from services.api.auth import TheDesk
from services.api.shapes import Str
from services.channels.channel import WITHOUT_TEXT, Delivery
from services.channels.signing import signature
from services.settings import Settings, describe
from services.wiring import Desk
from stores.errors import InvalidInput, NotFound, Unavailable
from stores.tables import Ticket
from stores.text import shorten

router = APIRouter(prefix="/v1", tags=["chatwoot"])

MAX_AGE_SECONDS = 300


class Thing(BaseModel):
    id: int = 0


class Sender(Thing):
    identifier: Str | None = None


class ContactInbox(Thing):
    hmac_verified: bool | None = False


class Thread(Thing):
    status: str = ""
    contact_inbox: ContactInbox | None = None


class Webhook(Thing):
    event: str
    message_type: str | int = ""
    private: bool = False
    content: Str | None = None
    account: Thing = Thing()
    conversation: Thread = Thread()
    sender: Sender | None = None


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
    state = delivery.event, delivery.message_type, delivery.private, delivery.conversation.status
    if state != ("message_created", "incoming", False, "pending"):
        return {"status": "ignored"}
    await to_thread(_store, desk, delivery)
    return {"status": "accepted"}


def _store(desk: Desk, delivery: Webhook) -> None:
    account, sender, inbox = (
        delivery.account.id,
        delivery.sender or Sender(),
        delivery.conversation.contact_inbox,
    )
    if inbox and inbox.hmac_verified and sender.identifier:
        customer_id = desk.customers.find_or_add(sender.identifier)
    else:  # Chatwoot merges contacts by an address that anyone can type, so the session is what counts
        who = (
            f"session-{inbox.id}"
            if inbox and inbox.id
            else f"contact-{sender.id}"
            if sender.id
            else f"conversation-{delivery.conversation.id}"
        )
        customer_id = desk.customers.find_or_add(f"chatwoot-{account}-{who}", anonymous=True)
    desk.transcripts.receive(
        customer_id,
        shorten((delivery.content or "").strip(), MAX_MESSAGE_CHARACTERS) or WITHOUT_TEXT,
        client_id=f"chatwoot-{account}-{delivery.id}",  # a redelivery finds this, and adds nothing
        channel=f"accounts/{account}/conversations/{delivery.conversation.id}",
    )


@dataclass(frozen=True)
class Chatwoot:
    settings: Settings

    def deliveries(self, address: str, reply: Reply, ticket: Ticket | None) -> list[Delivery]:
        sources = dict.fromkeys(each.link or each.title for each in reply.citations)
        posts = (
            [_message(reply.text + "".join(f"\n\nSource: {each}" for each in sources))] if reply.text else []
        )
        if ticket:
            posts += [
                _message(f"{ticket.reason}\n\n{ticket.summary}", private=True),
                ("toggle_status", {"status": "open"}),
            ]
        return [partial(self._post, f"{address}/{action}", body) for action, body in posts]

    async def _post(self, path: str, body: dict[str, Any]) -> None:
        # nginx drops the spelling with underscores.
        headers = {"Api-Access-Token": str(self.settings.chatwoot_token)}
        try:
            async with httpx.AsyncClient(timeout=10) as client:
                response = await client.post(
                    f"{self.settings.chatwoot_url}/api/v1/{path}", json=body, headers=headers
                )
        except httpx.HTTPError as error:
            raise Unavailable(f"Chatwoot did not answer ({type(error).__name__}).") from error
        if not response.is_success:
            raise Unavailable(f"Chatwoot answered with HTTP {response.status_code}.")


def _message(text: str, *, private: bool = False) -> tuple[str, dict[str, Any]]:
    # Chatwoot would run Liquid tags and mentions; a zero-width space leaves them as text.
    content = re.sub(r"\{(?=[{%])|mention(?=://)", "\\g<0>\u200b", text)
    return "messages", {"content": content, "message_type": "outgoing", "private": private}
