"""What a page needs before anyone has signed in, and when a visitor does."""

import secrets
from datetime import timedelta
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from agent.conversations.attachments import MAX_ATTACHMENT_BYTES, SUFFIXES
from agent.conversations.transcript import MAX_MESSAGE_CHARACTERS
from agent.customers.signing_in import carry_over
from services.access.tokens import Identity, Unauthorized, sign, verify
from services.api.auth import AnyCaller, Caller, Forbidden, TheDesk, client_address
from services.api.shapes import Str
from services.web.wording import wording
from stores.sql import NOBODY

router = APIRouter(prefix="/v1", tags=["widget"])

VISITOR_LIFETIME = timedelta(days=90)

Short = Annotated[str, Query(max_length=200)]


@router.post("/visitors")
async def new_visitor(request: Request, desk: TheDesk) -> dict[str, str]:
    """Get a token for an anonymous visitor. The server picks the id."""
    request.app.state.limits.spend(desk.settings.visitor_rate, "visitor", client_address(request))
    visitor = Identity(f"visitor-{secrets.token_hex(12)}", anonymous=True)
    return {"token": sign(visitor, request.app.state.signing_keys[0], VISITOR_LIFETIME)}


class Visitor(BaseModel):
    token: Str = Field(max_length=10_000, description="The one that they had as a visitor.")


@router.post("/visitors/sign-in")
def sign_visitor_in(body: Visitor, caller: AnyCaller, request: Request) -> dict[str, str]:
    """Give a visitor's conversations, tickets and memories to the signed-in customer whose token is the bearer."""
    try:
        visitor = verify(body.token, request.app.state.signing_keys)
    except Unauthorized as error:  # a 401 would be taken for the bearer's
        raise Forbidden("The visitor's token is not valid.") from error
    if not caller.customer or caller.customer.anonymous or not visitor.anonymous:
        raise Forbidden("This takes a signed-in customer's token as the bearer, and a visitor's in the body.")
    if (visitor_id := Caller(caller.desk, visitor).scope()) != NOBODY:
        carry_over(caller.desk.database, visitor_id, caller.customer_id(caller.customer.name, add=True))
    return {"status": "carried over"}


@router.get("/widget")
def widget_settings(desk: TheDesk, language: Short = "", brand: Short = "") -> dict[str, Any]:
    """Read how the widget looks for a `brand`, what it takes, and its words in a `language` such as `de-AT`."""
    profile = desk.steering.profile(brand.lower())
    return {
        "brand": brand.lower() if brand.lower() in profile.brands else None,
        "longest_message": MAX_MESSAGE_CHARACTERS,
        "name": profile.title,
        "suggestions": profile.suggestions,
        "colour": profile.colour,
        "attachments": {"types": SUFFIXES, "bytes": MAX_ATTACHMENT_BYTES},
        "replies_by_email": bool(desk.settings.smtp_url),
        **wording(profile, language),
    }
