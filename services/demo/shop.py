"""Stands in for a shop's order system. Each customer has three made-up orders, kept in this process's memory."""

import hmac
import secrets
import zlib
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated
from urllib.parse import unquote

from fastapi import APIRouter, Body, Depends, Header, Request
from fastapi.responses import PlainTextResponse

from services.access.tokens import Identity, Unauthorized, sign
from services.api.auth import TheDesk, client_address
from services.api.visitors import VISITOR_LIFETIME

router = APIRouter(prefix="/demo")

MOST_CUSTOMERS = 10_000
OPEN, SHIPPED, CANCELLED = "is being prepared", "has shipped", "is cancelled"


@dataclass
class Order:
    number: str
    item: str
    status: str
    address: str = "1 Mill Lane, Leeds"

    def __str__(self) -> str:
        days = 2 + int(self.number[2:]) % 3
        delivery = "" if self.status == CANCELLED else f" and should arrive in {days} days"
        return f"Your order {self.number}, {self.item}, {self.status}{delivery}."


@lru_cache(maxsize=MOST_CUSTOMERS)
def orders_of(customer: str) -> list[Order]:
    """Newest first."""
    seed = zlib.crc32(customer.encode())
    bought = [("one Halo lamp", OPEN), ("two spare bulbs", OPEN), ("one desk stand", SHIPPED)]
    return [Order(f"L-{1000 + (seed - 1237 * age) % 9000}", *each) for age, each in enumerate(bought)]


def _find(customer: str, number: str) -> Order | None:
    """Only among this customer's own."""
    wanted = number.upper().removeprefix("L-")
    return next((order for order in orders_of(customer) if order.number[2:] == wanted), None)


async def _signed_for(
    request: Request,
    desk: TheDesk,
    x_frontdesk_customer: Annotated[str, Header()] = "",
    idempotency_key: Annotated[str, Header()] = "",
    x_frontdesk_timestamp: Annotated[str, Header()] = "",
    x_frontdesk_request_signature: Annotated[str, Header()] = "",
) -> str:
    """Doing either change twice does no harm, so this shop keeps no idempotency keys."""
    lines = [request.method, request.scope["raw_path"].decode(), x_frontdesk_customer, idempotency_key, ""]
    expected = desk.sign_action(x_frontdesk_timestamp, "\n".join(lines).encode() + await request.body())
    if not hmac.compare_digest(expected.encode(), x_frontdesk_request_signature.encode()):
        raise Unauthorized("The signature is wrong.")
    return unquote(x_frontdesk_customer)


SignedFor = Annotated[str, Depends(_signed_for)]


@router.post("/customers")
async def new_customer(request: Request, desk: TheDesk, plus: bool = False) -> dict[str, str]:
    """Stands in for the shop's sign-in, since a visitor can have nothing done."""
    request.app.state.limits.spend(desk.settings.visitor_rate, "visitor", client_address(request))
    name = f"demo-{secrets.token_hex(12)}"
    customer = Identity(
        name, attributes={"plan": "plus"} if plus else {}, full_name=f"Demo customer {name[-4:]}"
    )
    return {"token": sign(customer, request.app.state.signing_keys[0], VISITOR_LIFETIME)}


@router.get("/orders")
async def latest_order(customer: SignedFor) -> PlainTextResponse:
    return PlainTextResponse(str(orders_of(customer)[0]))


@router.get("/orders/{number}")
async def one_order(number: str, customer: SignedFor) -> PlainTextResponse:
    return PlainTextResponse(str(_find(customer, number) or f"You have no order {number}."))


@router.post("/orders/{number}/cancel")
async def cancel(number: str, customer: SignedFor) -> PlainTextResponse:
    order = _find(customer, number)
    if order is None or order.status != OPEN:
        return _refusal(order, number)
    order.status = CANCELLED
    return PlainTextResponse(f"Order {order.number} is cancelled.")


@router.put("/orders/{number}/address")
async def change_address(
    number: str, address: Annotated[str, Body(embed=True)], customer: SignedFor
) -> PlainTextResponse:
    order = _find(customer, number)
    if order is None or order.status != OPEN:
        return _refusal(order, number)
    order.address = address
    return PlainTextResponse(f"Order {order.number} will go to {address}.")


def _refusal(order: Order | None, number: str) -> PlainTextResponse:
    if order is None:
        return PlainTextResponse(f"You have no order {number}.", 404)
    return PlainTextResponse(f"Order {order.number} {order.status}, so it cannot be changed.", 409)
