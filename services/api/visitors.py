"""What a page needs before anyone has signed in."""

import secrets
from datetime import timedelta
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request

from agent.conversations.attachments import MAX_ATTACHMENT_BYTES, SUFFIXES
from services.access.tokens import Identity, sign
from services.api.auth import TheDesk, client_address
from services.web.wording import wording

router = APIRouter(prefix="/v1", tags=["widget"])

VISITOR_LIFETIME = timedelta(days=90)


@router.post("/visitors")
async def new_visitor(request: Request, desk: TheDesk) -> dict[str, str]:
    """Get a token for an anonymous visitor. The server picks the id."""
    request.app.state.limits.spend(desk.settings.visitor_rate, "visitor", client_address(request))
    visitor = Identity(f"visitor-{secrets.token_hex(12)}", anonymous=True)
    return {"token": sign(visitor, request.app.state.signing_keys[0], VISITOR_LIFETIME)}


@router.get("/widget")
def widget_settings(desk: TheDesk, language: Annotated[str, Query(max_length=100)] = "") -> dict[str, Any]:
    """Read how the widget looks, which files it takes, and its words in a `language` such as `de-AT`."""
    profile = desk.steering.profile()
    return {
        "name": profile.title,
        "suggestions": profile.suggestions,
        "colour": profile.colour,
        "attachments": {"types": SUFFIXES, "bytes": MAX_ATTACHMENT_BYTES},
        "replies_by_email": bool(desk.settings.smtp_url),
        **wording(profile, language),
    }
