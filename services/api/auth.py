"""Who is calling, and whose data they may reach."""

import hmac
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from agent.customers.directory import check_name
from services.access.tokens import Identity, Unauthorized, is_of_the_demo, verify
from services.wiring import Desk
from stores.errors import FrontdeskError, NotFound
from stores.sql import EVERYONE, NOBODY

READING_RATE = "600/minute"


class Forbidden(FrontdeskError):
    """The credential is good, but not for this."""


async def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


TheDesk = Annotated[Desk, Depends(_desk)]


@dataclass(frozen=True)
class Caller:
    desk: Desk
    customer: Identity | None  # None for the back-end key

    def acting_for(self, name: str) -> Identity:
        if self.customer is None:
            return Identity(check_name(name))
        if name != self.customer.name:
            raise Forbidden("A customer token reaches only that customer's data.")
        return self.customer

    def customer_id(self, name: str, *, add: bool = False) -> str:
        """The internal id of the named customer. An unknown one has no rows to see."""
        identity, customers = self.acting_for(name), self.desk.customers
        anonymous = identity.anonymous if self.customer else customers.is_visitor(name)
        if add:
            customer_id = customers.find_or_add(name, anonymous=anonymous)
            customers.describe(customer_id, full_name=identity.full_name, email=identity.email)
            return customer_id
        try:
            return customers.find(name, anonymous=anonymous)
        except NotFound:
            return NOBODY

    def customer_ids(self, name: str) -> list[str]:
        """For the back end, a name that a visitor and a signed-in customer share means both."""
        if self.customer:
            return [self.customer_id(name)]
        return [each.id for each in self.desk.customers.known_as(name)]

    def scope(self) -> str:
        return self.customer_id(self.customer.name) if self.customer else EVERYONE


async def _caller(
    request: Request,
    desk: TheDesk,
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))],
) -> Caller:
    if bearer is None:
        raise Unauthorized("Send `Authorization: Bearer` with the back-end key or a customer token.")
    state = request.app.state
    if any(hmac.compare_digest(bearer.credentials.encode(), key.encode()) for key in state.api_keys):
        return Caller(desk, None)
    customer = verify(bearer.credentials, state.signing_keys)
    if is_of_the_demo(customer.name) and not state.demo:
        raise Unauthorized("This token is the demo's, and the demo is off.")
    state.limits.spend(
        READING_RATE if request.method == "GET" else desk.settings.customer_rate, repr(customer)
    )
    return Caller(desk, customer)


AnyCaller = Annotated[Caller, Depends(_caller)]


def client_address(request: Request) -> str:
    return request.client.host if request.client else ""


async def backend_only(caller: AnyCaller) -> None:
    if caller.customer:
        raise Forbidden("This needs the back-end key.")
