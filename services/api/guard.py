"""What surrounds every request: a size limit, an id, a log line and the security headers."""

import asyncio
import logging
import secrets
import time
from contextlib import suppress

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agent.conversations.attachments import MAX_ATTACHMENT_BYTES
from agent.pacing import one_at_a_time
from kb_ingest.limits import MAX_DOCUMENT_BYTES
from services.api.errors import error_response
from services.telemetry import metrics
from services.telemetry.logs import request_id
from stores.errors import InvalidInput

log = logging.getLogger(__name__)

MAX_BODY_BYTES = 2**20
MAX_UPLOAD_BYTES = 4 * MAX_DOCUMENT_BYTES  # of the files that an admin chooses at once
MAX_IMPORT_BYTES = 25 * 2**20
LARGER_BODIES = {
    "/v1/kb/documents/": MAX_DOCUMENT_BYTES,
    "/console/knowledge/upload": MAX_UPLOAD_BYTES,
    "/v1/history/tickets": MAX_IMPORT_BYTES,
    "/console/improve/import": MAX_IMPORT_BYTES,
    "/v1/attachments": MAX_ATTACHMENT_BYTES,
}
DRAIN_SECONDS = 10
PROBES = ("/healthz", "/readyz", "/metrics")
SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'; object-src 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class RequestGuard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, received, this_id = time.perf_counter(), 0, secrets.token_hex(8)
        request_id.set(this_id)
        limit = next(
            (size for path, size in LARGER_BODIES.items() if scope["path"].startswith(path)), MAX_BODY_BYTES
        )
        too_large = HTTPException(413, f"Too large: this request's body may have {limit >> 20} MB.")

        size = int(Headers(scope=scope).get("content-length", 0))
        is_too_large, is_refused = size > limit, False

        is_unread = "transfer-encoding" in Headers(scope=scope) or size > 0

        async def limited() -> Message:
            nonlocal received, is_unread
            if is_too_large:
                raise too_large
            message = await receive()
            is_unread = message.get("more_body", False)
            received += len(message.get("body", b""))
            if received > limit:
                raise too_large
            return message

        async def stamped(message: Message) -> None:
            nonlocal is_refused
            if message["type"] == "http.response.start":
                is_refused = message["status"] >= 400
                headers = MutableHeaders(scope=message)
                for name, value in (SECURITY_HEADERS | {"X-Request-Id": this_id}).items():
                    headers.setdefault(name, value)
                # The route's pattern, since the path itself can hold a customer's id.
                route = getattr(scope.get("route"), "path", "other")
                if route not in PROBES:
                    metrics.requests.labels(route, message["status"]).inc()
                    elapsed = (time.perf_counter() - started) * 1000
                    log.info("%s %s %s %.0f ms", scope["method"], route, message["status"], elapsed)
            elif is_unread and is_refused and not message.get("more_body"):
                await send({**message, "more_body": True})
                await _drain(receive)
                message = {"type": message["type"]}
            await send(message)

        if is_too_large and not scope["path"].startswith("/console/"):  # which shows its errors as pages
            return await error_response(too_large)(scope, receive, stamped)
        if "\0" in scope["path"] or b"%00" in scope["query_string"]:
            return await error_response(InvalidInput("The address holds a NUL character."))(
                scope, receive, stamped
            )
        if scope["path"] not in PROBES:
            await one_at_a_time()
        return await self._app(scope, limited, stamped)


async def _drain(receive: Receive) -> None:
    """Many clients read no answer until they have sent everything, and would see only a broken connection."""
    with suppress(TimeoutError):
        async with asyncio.timeout(DRAIN_SECONDS):
            while (await receive()).get("more_body"):
                pass
