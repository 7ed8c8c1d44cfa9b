"""Stands in for a shop's order system."""

import hmac
import secrets
from typing import Annotated
from urllib.parse import unquote

from fastapi import APIRouter, Body, Depends, Header, Request
from fastapi.responses import PlainTextResponse, Response
from starlette.types import Message, Receive, Scope, Send

from services.access.tokens import Identity, Unauthorized, sign
from services.api.auth import TheDesk, client_address
from services.api.visitors import VISITOR_LIFETIME
from services.demo.orders import CANCELLED, OPEN, Order, find_order, orders_of

router = APIRouter(prefix="/demo")


async def _signed_for(
    request: Request,
    desk: TheDesk,
    x_frontdesk_customer: Annotated[str, Header()] = "",
    idempotency_key: Annotated[str, Header()] = "",
    x_frontdesk_timestamp: Annotated[str, Header()] = "",
    x_frontdesk_request_signature: Annotated[str, Header()] = "",
) -> str:
    """Doing a change twice does no harm, so this shop keeps no idempotency keys."""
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
    return PlainTextResponse(str(find_order(customer, number) or f"You have no order {number}."))


@router.post("/orders/{number}/cancel")
async def cancel(number: str, customer: SignedFor) -> PlainTextResponse:
    order = find_order(customer, number)
    if order is None or order.status != OPEN:
        return _refusal(order, number)
    order.status = CANCELLED
    return PlainTextResponse(f"Order {order.number} is cancelled.")


@router.put("/orders/{number}/address")
async def change_address(
    number: str, address: Annotated[str, Body(embed=True)], customer: SignedFor
) -> PlainTextResponse:
    order = find_order(customer, number)
    if order is None or order.status != OPEN:
        return _refusal(order, number)
    order.address = address
    return PlainTextResponse(f"Order {order.number} will go to {address}.")


class _FromMcp(Response):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        from services.demo.mcp_shop import serve  # only the demo pays for the SDK's import

        unread: list[Message] = [{"type": "http.request", "body": self.body}]

        async def again() -> Message:
            return unread.pop() if unread else await receive()

        await serve(scope, again, send)


@router.post("/mcp", dependencies=[Depends(_signed_for)])
async def mcp(request: Request) -> Response:
    return _FromMcp(await request.body())


def _refusal(order: Order | None, number: str) -> PlainTextResponse:
    if order is None:
        return PlainTextResponse(f"You have no order {number}.", 404)
    return PlainTextResponse(f"Order {order.number} {order.status}, so it cannot be changed.", 409)
