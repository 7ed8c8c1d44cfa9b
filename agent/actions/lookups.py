"""The operator's look-ups. The customer's id comes from us, and the result is evidence."""

import asyncio
import json
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote, urljoin

import httpx

from agent.customers.directory import Customers
from agent.evidence import Evidence, Step
from agent.language.masking import mask_cards
from agent.profile import Lookup
from agent.request import LookUp
from stores.errors import Unavailable
from stores.text import UNSTORABLE, shorten

MAX_BYTES = 100_000
MAX_CHARACTERS = 2000
NEEDS_SIGN_IN = "The customer must sign in first."


class Lookups:
    def __init__(self, customers: Customers, lookups: Sequence[Lookup], token: str | None) -> None:
        self.own_address = ""  # for a URL that is only a path, as the demo's is
        self._customers = customers
        self._lookups = {lookup.name: lookup for lookup in lookups}
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    async def run(self, customer_id: str, want: LookUp) -> Step:
        lookup, customer = self._lookups[want.name], await asyncio.to_thread(self._customers.get, customer_id)
        if customer.anonymous and not lookup.for_visitors:
            return Step(want.call(), note=NEEDS_SIGN_IN)
        url = urljoin(self.own_address, lookup.url.replace("{customer}", quote(customer.name, safe="")))
        try:
            async with asyncio.timeout(lookup.timeout):
                text = await self._fetch(url)
        except (httpx.HTTPError, TimeoutError, ValueError, RecursionError) as error:
            raise Unavailable(f"The look-up {lookup.name} failed: {type(error).__name__}") from error
        text = shorten(mask_cards(UNSTORABLE.sub("", text)).strip(), MAX_CHARACTERS)
        evidence = [Evidence("result", text, lookup.name.replace("_", " "))] if text else []
        return Step(want.call(), evidence, succeeded=bool(text))

    async def _fetch(self, url: str) -> str:
        async with (
            httpx.AsyncClient(timeout=None) as client,
            client.stream("GET", url, headers=self._headers) as response,
        ):
            if response.status_code == httpx.codes.NOT_FOUND:
                return ""
            text = ""
            async for piece in response.raise_for_status().aiter_text():
                if len(text := text + piece) > MAX_BYTES:
                    raise ValueError("too large")
        return (
            "\n".join(_lines(json.loads(text)))
            if "json" in response.headers.get("content-type", "")
            else text
        )


def _lines(value: Any, name: str = "") -> Iterator[str]:
    """A line for each record, so that the check holds a figure to the record that it belongs to."""
    if isinstance(value, list):
        for item in value:
            yield from _lines(item, name)
    elif isinstance(value, dict):
        nested = {key: item for key, item in value.items() if isinstance(item, list | dict)}
        if own := [
            f"{key.replace('_', ' ')}: {item}"
            for key, item in value.items()
            if key not in nested and item is not None
        ]:
            yield (f"{name} – " if name else "") + ", ".join(own)
        for key, item in nested.items():
            yield from _lines(item, key.replace("_", " "))
    else:
        yield f"{name}: {value}".removeprefix(": ")
