"""An error as a page, with the form that caused it. A page's script shows the message in that form instead."""

from asyncio import to_thread
from contextlib import suppress

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from starlette.exceptions import HTTPException

from services.api.errors import DATABASE_DOWN, explain
from services.console.access import Expired, NotSignedIn, render, visit_of
from services.console.forms import in_plain_words
from stores.errors import DiskFull
from stores.text import UNSTORABLE

NOT_SHOWN_AGAIN = ("csrf", "password")
CARRIED = ("was", "seen", "action", "message", "insist")  # nobody typed these


async def error_page(request: Request, error: Exception) -> Response:
    if isinstance(error, NotSignedIn):
        if request.method == "GET" and "x-in-place" not in request.headers:
            request.session["next"] = f"{request.scope['path']}?{request.url.query}".rstrip("?")[:1000]
        return RedirectResponse("/console/sign-in", 303)
    status, body = explain(error)
    values = {
        "message": in_plain_words(error.errors()[0])
        if isinstance(error, RequestValidationError)
        else body["error"]["message"],
        "insist": getattr(error, "button", None),
        "typed": [] if isinstance(error, HTTPException) else await _typed(request),
        "carried": CARRIED,
        "may_send": not isinstance(error, Expired),
    }

    def page() -> Response:
        with suppress(NotSignedIn, DiskFull, *DATABASE_DOWN):
            if not isinstance(error, DATABASE_DOWN):
                return visit_of(request, request.app.state.desk).page("error", status, **values)
        return render(request, "error", status, **values)

    response = await to_thread(page)
    response.headers.update(getattr(error, "headers", None) or {})
    return response


async def _typed(request: Request) -> list[tuple[str, str]]:
    sent = (await request.form()).multi_items() if request.method == "POST" else []
    if not all(isinstance(value, str) for _, value in sent):  # no page can hand a file back
        return []
    return [(name, UNSTORABLE.sub("", str(value))) for name, value in sent if name not in NOT_SHOWN_AGAIN]
