"""The company's own API, over HTTP or MCP. Values stay data in every part of a request, and the customer's id comes from us."""

import asyncio
import json
import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import quote, urlencode, urljoin

import httpx

from agent.actions.mcp import NoResult, NotCalled, Signer, ToolResult, call_tool, list_schemas
from agent.actions.progress import Progress
from agent.endpoints import CUSTOMER, PLACEHOLDER, Action, Endpoint, Lookup, Values
from agent.language.cards import mask_cards
from agent.mcp_servers import McpServer, McpTool, Schemas
from stores.text import UNSTORABLE, shorten
from stores.tls import trusted

log = logging.getLogger(__name__)

MAX_RESPONSE_CHARACTERS = 100_000
MAX_MESSAGE_CHARACTERS = 500
WITH_A_BODY = ("POST", "PUT", "PATCH")
# These 4xx statuses mean a fault in our request or a passing one, and not a refusal of what the customer wants.
NOT_TAKEN_UP = (401, 405, 407, 408, 429)
NEVER_SENT = (
    NotCalled,
    httpx.ConnectError,
    httpx.ConnectTimeout,
    httpx.UnsupportedProtocol,
    httpx.InvalidURL,
)
UNREADABLE = (
    httpx.HTTPError,
    httpx.InvalidURL,
    TimeoutError,
    ValueError,
    RecursionError,
    NotCalled,
    NoResult,
)
LISTING_SECONDS = 5


class Backend:
    def __init__(self, token: str | None, sign: Callable[[str, bytes], str]) -> None:
        """`sign` takes a timestamp and what is to be signed."""
        self.own_address = ""  # for a URL that is only a path, as the demo's are
        self._token = token
        self._sign = sign

    async def read(self, lookup: Lookup, values: Values, customer: str) -> Any:
        """The response as text or parsed JSON; empty after a 404. Raises one of UNREADABLE."""
        if isinstance(lookup, McpTool):
            if (result := await self._call(lookup, values, customer)).is_refusal:
                raise NoResult("the tool answered with an error")
            if len(str(result.content)) > MAX_RESPONSE_CHARACTERS:
                raise ValueError("too large")
            return result.content
        async with (
            asyncio.timeout(lookup.timeout),
            httpx.AsyncClient(verify=trusted(), timeout=None) as client,
            client.stream("GET", **self._signed("GET", lookup, values, customer)) as response,
        ):
            if response.status_code == httpx.codes.NOT_FOUND:
                return ""
            return await _content(response.raise_for_status())

    async def send(self, action: Action, values: Values, customer: str, key: str) -> tuple[Progress, str]:
        """One request, never repeated. Returns what came of it, and the receiver's words for the customer."""
        progress, message = Progress.UNKNOWN, ""
        try:
            if isinstance(action, McpTool):
                result = await self._call(action, values, customer, key)
                return Progress.REFUSED if result.is_refusal else Progress.DONE, _words(result.content)
            request = self._signed(action.method, action, values, customer, key)
            async with (
                asyncio.timeout(action.timeout),
                httpx.AsyncClient(
                    verify=trusted(), timeout=httpx.Timeout(None, connect=action.timeout / 2)
                ) as client,
                client.stream(action.method, **request) as response,
            ):
                progress = _progress(response)
                if progress in (Progress.DONE, Progress.REFUSED):
                    with suppress(*UNREADABLE):  # the status is the result, even if the body is unreadable
                        message = await _message(response)
                else:
                    log.warning("The action %s got HTTP %d", action.name, response.status_code)
        except UNREADABLE as error:
            log.warning("The action %s failed: %s", action.name, cause_of(error))
            progress = Progress.FAILED if isinstance(error, NEVER_SENT) else progress
        return progress, message

    async def schemas(self, server: McpServer) -> Schemas:
        """Raises NotCalled."""
        signer = self._signer(server.token_variable, "", "")
        return await list_schemas(urljoin(self.own_address, server.url), signer, LISTING_SECONDS)

    async def _call(self, tool: McpTool, values: Values, customer: str, key: str = "") -> ToolResult:
        signer = self._signer(tool.token_variable, customer, key)
        return await call_tool(urljoin(self.own_address, tool.url), signer, tool, values, customer)

    def _signer(self, token_variable: str, customer: str, key: str) -> Signer:
        token = os.environ.get(token_variable) if token_variable else self._token

        def headers(method: str, path: str, body: bytes) -> dict[str, str]:
            is_the_call = body and json.loads(body).get("method") == "tools/call"  # and not the handshake
            return self._headers(method, path, body, customer, key if is_the_call else "", token)

        return headers

    def _signed(
        self, method: str, endpoint: Endpoint, values: Values, customer: str, key: str = ""
    ) -> dict[str, Any]:
        """A look-up has no idempotency key."""
        rest, has_a_body = _outside_url(endpoint, values), method in WITH_A_BODY
        url = self._url(endpoint, values, customer, query={} if has_a_body else rest)
        body = json.dumps(rest).encode() if has_a_body else b""
        headers = self._headers(method, url.raw_path.decode(), body, customer, key, self._token)
        headers |= {"Content-Type": "application/json"} if has_a_body else {}
        return {"url": url, "headers": headers, "content": body}

    def _headers(
        self, method: str, path: str, body: bytes, customer: str, key: str, token: str | None
    ) -> dict[str, str]:
        timestamp, whole = str(int(time.time())), "\n".join([method, path, quote(customer, safe=""), key, ""])
        return {
            "X-Frontdesk-Customer": quote(customer, safe=""),
            "X-Frontdesk-Timestamp": timestamp,
            "X-Frontdesk-Signature": self._sign(timestamp, body),  # as on a webhook
            "X-Frontdesk-Request-Signature": self._sign(timestamp, whole.encode() + body),
            **({"Authorization": f"Bearer {token}"} if token else {}),
            **({"Idempotency-Key": key} if key else {}),
        }

    def _url(self, endpoint: Endpoint, values: Values, customer: str, *, query: Values) -> httpx.URL:
        known = {
            name: quote(_text(value), safe="") for name, value in (values | {CUSTOMER: customer}).items()
        }
        if any(known.get(name) in (".", "..") for name in PLACEHOLDER.findall(endpoint.url)):
            raise httpx.InvalidURL("A value of . or .. would change the URL's path.")
        url = PLACEHOLDER.sub(lambda name: known.get(name[1], name[0]), endpoint.url)
        if query:
            pairs = {name: _text(value) for name, value in query.items()}
            url += ("&" if "?" in url else "?") + urlencode(pairs, quote_via=quote)
        return httpx.URL(urljoin(self.own_address, url))


def cause_of(error: Exception) -> str:
    """For the log. Only our own errors are sure to hold nothing of the customer's."""
    return str(error) if isinstance(error, NotCalled | NoResult) else type(error).__name__


def _outside_url(endpoint: Endpoint, values: Values) -> Values:
    return {name: value for name, value in values.items() if name not in PLACEHOLDER.findall(endpoint.url)}


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _progress(response: httpx.Response) -> Progress:
    """After a server's error or a redirect, the work may or may not have been done."""
    if response.is_client_error:
        return Progress.FAILED if response.status_code in NOT_TAKEN_UP else Progress.REFUSED
    return Progress.DONE if response.is_success else Progress.UNKNOWN


async def _content(response: httpx.Response) -> Any:
    text = ""
    async for piece in response.aiter_text():
        if len(text := text + piece) > MAX_RESPONSE_CHARACTERS:
            raise ValueError("too large")
    return json.loads(text) if "json" in response.headers.get("content-type", "") else text


async def _message(response: httpx.Response) -> str:
    content = await _content(response)
    is_plain = response.headers.get("content-type", "").startswith("text/plain")
    return _words(content) if is_plain or isinstance(content, dict) else ""


def _words(content: Any) -> str:
    if isinstance(content, dict):
        content = content.get("message") or content.get("detail") or content.get("error")
    text = mask_cards(UNSTORABLE.sub("", content)).strip() if isinstance(content, str) else ""
    return shorten(text, MAX_MESSAGE_CHARACTERS)
