"""Getting in: by password, by a one-time link, or through an OIDC provider."""

from asyncio import to_thread
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from services.access.operators import SHORTEST_PASSWORD
from services.access.tokens import Unauthorized
from services.api.auth import TheDesk, client_address
from services.console.access import Typed, own_address, render
from services.settings import Settings
from stores.errors import NotFound, Unavailable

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
        return _let_in(request, desk.operators.sign_in(name, password))
    except Unauthorized as error:
        return render(request, "sign_in", 401, oidc=bool(request.app.state.oidc), problem=str(error))


@router.get("/join/{secret}")
def join_page(secret: str, request: Request, desk: TheDesk) -> Response:
    return render(request, "join", name=desk.operators.invited(secret), shortest=SHORTEST_PASSWORD)


@router.post("/join/{secret}")
def join(secret: str, request: Request, desk: TheDesk, password: Typed, name: Typed = "") -> Response:
    return _let_in(request, desk.operators.accept(secret, name, password))


@router.post("/sign-out")
def sign_out(request: Request, desk: TheDesk) -> Response:
    desk.operators.sign_out(request.session.pop("pass", ""))
    return RedirectResponse("/console/sign-in", 303)


def oidc_client(settings: Settings) -> Any:
    if not settings.oidc_issuer:
        return None
    from authlib.integrations.starlette_client import OAuth

    return OAuth().register(
        "oidc",
        client_id=settings.oidc_client_id,
        client_secret=settings.oidc_client_secret,
        server_metadata_url=f"{settings.oidc_issuer}/.well-known/openid-configuration",
        client_kwargs={"scope": "openid email", "code_challenge_method": "S256"},
    )


@router.get("/oidc")
async def oidc_sign_in(request: Request, desk: TheDesk) -> Response:
    """Both the way out to the provider, and the way back."""
    if not (provider := request.app.state.oidc):
        raise NotFound("Single sign-on is not set up.")
    from authlib.integrations.base_client import OAuthError
    from joserfc.errors import JoseError

    try:
        if "state" not in request.query_params:
            away: Response = await provider.authorize_redirect(
                request, f"{own_address(request)}/console/oidc"
            )
            return away
        person = await _person(provider, request)
    except (OAuthError, JoseError) as error:
        raise Unauthorized(f"Single sign-on was refused ({type(error).__name__}).") from error
    except Exception as error:  # Authlib picks its HTTP client, and so that client's errors
        raise Unavailable(f"Single sign-on failed ({type(error).__name__}). Try again.") from error
    if not person.get("email") or person.get("email_verified") in (False, "false"):
        raise Unauthorized("The provider gave no verified e-mail address.")
    return await to_thread(
        lambda: _let_in(request, desk.operators.sign_in_as(person["email"], person["sub"]))
    )


async def _person(provider: Any, request: Request) -> Any:
    """A provider may leave the address out of the ID token, and give it only at /userinfo."""
    token = await provider.authorize_access_token(request)
    person = token["userinfo"]
    if "email" in person or "userinfo_endpoint" not in provider.server_metadata:
        return person
    fuller = await provider.userinfo(token=token)
    return fuller if fuller.get("sub") == person["sub"] else person


def _let_in(request: Request, secret: str) -> Response:
    desk = request.app.state.desk
    request.session.clear()
    request.session["pass"] = secret
    desk.audit.record(desk.operators.signed_in(secret).name, "sign in")
    return RedirectResponse("/console/inbox", 303)
