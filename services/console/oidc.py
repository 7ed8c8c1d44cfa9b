"""Signing in through an OpenID Connect provider."""

from asyncio import to_thread
from typing import Any

from fastapi import APIRouter, Request, Response

from services.access.tokens import Unauthorized
from services.api.auth import TheDesk
from services.console.access import own_address
from services.console.sign_in import let_in
from services.settings import Settings
from stores.errors import NotFound, Unavailable

router = APIRouter()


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
    return await to_thread(lambda: let_in(request, desk.operators.sign_in_as(person["email"], person["sub"])))


async def _person(provider: Any, request: Request) -> Any:
    """A provider may leave the address out of the ID token, and give it only at /userinfo."""
    token = await provider.authorize_access_token(request)
    person = token["userinfo"]
    if "email" in person or "userinfo_endpoint" not in provider.server_metadata:
        return person
    fuller = await provider.userinfo(token=token)
    return fuller if fuller.get("sub") == person["sub"] else person
