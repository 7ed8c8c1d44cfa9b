"""Signing in by password or by a one-time link, and signing out."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from services.access.operators import SHORTEST_PASSWORD
from services.access.tokens import Unauthorized
from services.api.auth import TheDesk, client_address
from services.console.access import Typed, render
from stores.errors import NotFound

router = APIRouter()

ATTEMPTS = "10/minute"


@router.get("/sign-in")
def sign_in_page(request: Request) -> Response:
    return render(request, "sign_in", oidc=bool(request.app.state.oidc))


@router.post("/sign-in")
def sign_in(request: Request, desk: TheDesk, name: Typed, password: Typed) -> Response:
    for key in (client_address(request), name.strip().lower()[:200]):
        request.app.state.limits.spend(ATTEMPTS, "sign-in", key)
    try:
        return let_in(request, desk.operators.sign_in(name, password))
    except Unauthorized as error:
        return render(
            request, "sign_in", 401, oidc=bool(request.app.state.oidc), problem=str(error), name=name
        )


@router.get("/join/{secret}")
def join_page(secret: str, request: Request, desk: TheDesk) -> Response:
    name = desk.operators.invited(secret)
    by_oidc = secret if name and request.app.state.oidc else None
    return render(request, "join", name=name, shortest=SHORTEST_PASSWORD, invitation=by_oidc)


@router.post("/join/{secret}")
def join(secret: str, request: Request, desk: TheDesk, password: Typed, name: Typed = "") -> Response:
    try:
        return let_in(request, desk.operators.accept(secret, name, password))
    except NotFound:  # if the form was sent twice, this is their password by now
        if name and (second := sign_in(request, desk, name, password)).status_code == 303:
            return second
        raise


@router.post("/sign-out")
def sign_out(request: Request, desk: TheDesk) -> Response:
    desk.operators.sign_out(request.session.pop("pass", ""))
    return RedirectResponse("/console/sign-in", 303)


def let_in(request: Request, secret: str) -> Response:
    desk = request.app.state.desk
    wanted = request.session.get("next", "/console/inbox")
    request.session.clear()
    request.session["pass"] = secret
    desk.audit.record(desk.operators.signed_in(secret).name, "sign in")
    return RedirectResponse(wanted, 303)
