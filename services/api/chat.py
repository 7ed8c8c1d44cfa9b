"""OpenAI's chat protocol."""

import asyncio
import json
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import asdict, replace
from typing import Any, cast

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse
from pydantic import BaseModel, Field

from agent.conversations.transcript import Turn
from agent.events import Event, Reply, Sources, Text
from agent.handoff.reasons import Reason
from services.access.tokens import Identity
from services.api import housekeeping
from services.api.auth import AnyCaller, Caller, Forbidden
from services.api.errors import explain
from services.api.shapes import Said, Str
from services.api.streaming import relay
from services.web.markdown import as_html
from stores.audiences import BRAND, Attributes, Viewer
from stores.errors import InvalidInput, NotFound

router = APIRouter(prefix="/v1", tags=["chat"])

MODEL = "frontdesk"
MODEL_CARD = {"id": MODEL, "object": "model", "created": 0, "owned_by": MODEL}
MAX_MESSAGES = 1000


class Metadata(BaseModel):
    conversation_id: Str | None = Field(None, description="Continues that conversation.")
    message_id: Str | None = Field(
        None, min_length=1, max_length=200, description="Your id for this message. Resending it is safe."
    )
    handoff: bool = Field(False, description="Sends it straight to a person.")
    with_html: bool = Field(False, description="Streams the reply so far as `progress.html` too.")
    shows_away: bool = Field(
        False, description="You show a ticket's `opens_at`, so the reply need not say it."
    )
    attributes: Attributes | None = Field(
        None, description="With the back-end key: what you say of the customer."
    )
    brand: Str | None = Field(
        None, description="One of the profile's brands. A `brand` attribute overrules it."
    )


class ChatRequest(BaseModel):
    """Other fields of the protocol, and system or tool messages, are accepted and ignored."""

    messages: list[Said] = Field(min_length=1, max_length=MAX_MESSAGES)
    stream: bool | None = False
    user: Str | None = Field(None, description="With the back-end key: the customer's id.")
    safety_identifier: Str | None = Field(None, description="Stands in for `user` where that is missing.")
    metadata: Metadata | None = None


@router.get("/models")
async def list_models(_: AnyCaller) -> dict[str, Any]:
    """List the one model, `frontdesk`."""
    return {"object": "list", "data": [MODEL_CARD]}


@router.get("/models/{model}")
async def read_model(model: str, _: AnyCaller) -> dict[str, Any]:
    """Describe that model."""
    if model != MODEL:
        raise NotFound(f"The only model is {MODEL}.")
    return MODEL_CARD


@router.post("/chat/completions")
async def complete(body: ChatRequest, caller: AnyCaller, request: Request) -> Response:
    """Answer a customer's message, streamed or not."""
    is_ours = body.metadata and (body.metadata.conversation_id or body.metadata.message_id)
    if not is_ours and (reply_to_client := housekeeping.reply_to_a_task(request, body.messages)):
        return housekeeping.completion(MODEL, reply_to_client, stream=bool(body.stream))
    customer, limits = _customer(body, caller, request), request.app.state.limits
    if caller.customer is None:
        limits.spend(caller.desk.settings.backend_rate, "backend", customer.name)
    leave = limits.admit(customer, trusted=caller.customer is None)
    # The task that serves this request outlives its stream, however that ends.
    cast(asyncio.Task[None], asyncio.current_task()).add_done_callback(lambda _: leave())
    turn = await asyncio.to_thread(_receive, body, caller, customer)
    events = relay(caller.desk.agent.answer(turn))
    head = {"id": f"chatcmpl-{turn.message_id}", "created": int(time.time()), "model": MODEL}
    if body.stream:
        chunks = _chunks(events, head, turn, with_html=bool(body.metadata and body.metadata.with_html))
        return StreamingResponse(chunks, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})
    replying, leaving = asyncio.create_task(_last(events)), asyncio.ensure_future(request.receive())
    await asyncio.wait([replying, leaving], return_when=asyncio.FIRST_COMPLETED)
    leaving.cancel()
    if replying.cancel():
        return Response(status_code=499)  # the client has gone
    reply = replying.result()
    choice = {"index": 0, "message": {"role": "assistant", "content": reply.text}, "finish_reason": "stop"}
    return JSONResponse({**head, "object": "chat.completion", "choices": [choice], **_extras(reply)})


def _customer(body: ChatRequest, caller: Caller, request: Request) -> Identity:
    if body.user is not None:
        return caller.acting_for(body.user)
    if caller.customer:
        return caller.customer
    if name := body.safety_identifier or request.headers.get("X-OpenWebUI-User-Id"):
        return caller.acting_for(name)
    raise InvalidInput("With the back-end key, `user` or `safety_identifier` must name the customer.")


def _receive(body: ChatRequest, caller: Caller, customer: Identity) -> Turn:
    said = [
        (message.role, message.content) for message in body.messages if message.role in ("user", "assistant")
    ]
    if not said or said[-1][0] != "user":
        raise InvalidInput("The last message must have the role `user`.")
    metadata = body.metadata or Metadata()
    attributes = _attributes(metadata, caller)
    caller.desk.strategies.reader.expect(said[-1][1])
    turn = caller.desk.transcripts.receive(
        caller.customer_id(customer.name, add=True),
        said[-1][1],
        conversation_id=metadata.conversation_id,
        history=said[:-1],
        client_id=metadata.message_id,
        attributes=attributes,
    )
    reason = Reason.ASKED_FOR_A_PERSON if metadata.handoff else None
    return replace(turn, handoff_reason=reason, shows_away=metadata.shows_away)


def _attributes(metadata: Metadata, caller: Caller) -> Attributes:
    """They come from the company alone. A browser may only pick a brand, among any that its token names."""
    if caller.customer and metadata.attributes is not None:
        raise Forbidden("Only the back-end key may send `attributes`. Put a customer's in their token.")
    given = caller.customer.attributes if caller.customer else metadata.attributes or {}
    if not (brand := (metadata.brand or "").lower()):
        return given
    if brand not in caller.desk.profile_file.profile().brands:
        raise InvalidInput("The profile has no such brand.")
    is_allowed = BRAND not in given or Viewer(given).is_in(f"{BRAND}={brand}")
    return given | {BRAND: brand} if is_allowed else given


async def _last(events: AsyncGenerator[Event | None]) -> Reply:
    async with aclosing(events):
        [reply] = [event async for event in events if isinstance(event, Reply)]
    return reply


async def _chunks(
    events: AsyncGenerator[Event | None], head: dict[str, Any], turn: Turn, *, with_html: bool
) -> AsyncGenerator[str]:
    def chunk(delta: dict[str, str], finish_reason: str | None = None, **extras: Any) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return f"data: {json.dumps({**head, 'object': 'chat.completion.chunk', 'choices': [choice], **extras})}\n\n"

    yield chunk({"role": "assistant", "content": ""}, progress={"conversation_id": turn.conversation_id})
    try:
        async with aclosing(events):
            async for event in events:
                match event:
                    case None:
                        yield ": still working\n\n"
                    case Sources(titles) if titles:
                        yield chunk({}, progress={"sources": titles})
                    case Text(text, is_menu=False) if with_html:
                        html = await asyncio.to_thread(as_html, text)
                        yield chunk({"content": text}, progress={"html": html})
                    case Text(text):
                        yield chunk({"content": text})
                    case Reply():
                        yield chunk({}, "stop", **_extras(event))
    except Exception as error:  # the status line has gone, so the error travels in the stream
        yield f"data: {json.dumps(explain(error)[1])}\n\n"
    yield "data: [DONE]\n\n"


def _extras(reply: Reply) -> dict[str, Any]:
    usage = reply.usage
    return {
        "usage": {
            "prompt_tokens": usage.prompt_tokens,
            "completion_tokens": usage.completion_tokens,
            "total_tokens": usage.prompt_tokens + usage.completion_tokens,
            "prompt_tokens_details": {"cached_tokens": usage.cached_tokens},
        },
        "frontdesk": {
            name: value
            for name, value in asdict(reply).items()
            if name not in ("text", "usage", "model_failed")
        },
    }
