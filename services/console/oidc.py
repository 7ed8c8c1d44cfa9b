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
        client_kwargs={"scope": "openid email profile", "code_challenge_method": "S256"},
    )


@router.get("/oidc")
async def oidc_sign_in(request: Request, desk: TheDesk, invitation: str = "") -> Response:
    """Both the way out to the provider, and the way back."""
    if not (provider := request.app.state.oidc):
        raise NotFound("Single sign-on is not set up.")
    from authlib.integrations.base_client.errors import MismatchingIssuerError, OAuthError
    from joserfc.errors import JoseError

    try:
        if "state" not in request.query_params:
            request.session["invitation"] = invitation[:100]
            away: Response = await provider.authorize_redirect(
                request, f"{own_address(request)}/console/oidc"
            )
            return away
        person = await _person(provider, request)
    except MismatchingIssuerError as error:
        raise Unauthorized(
            "The provider calls itself by another address than FRONTDESK_OIDC_ISSUER. "
            'For Entra, give the one with your tenant\'s id, and not its name or "common".'
        ) from error
    except (OAuthError, JoseError) as error:
        raise Unauthorized(f"Single sign-on was refused ({type(error).__name__}).") from error
    except Exception as error:  # Authlib picks its HTTP client, and so that client's errors
        raise Unavailable(f"Single sign-on failed ({type(error).__name__}). Try again.") from error
    email, invitation = _vouched_address(person), request.session.get("invitation", "")
    return await to_thread(
        lambda: let_in(request, desk.operators.sign_in_as(person["sub"], email=email, invitation=invitation))
    )


async def _person(provider: Any, request: Request) -> Any:
    """A provider may leave the address out of the ID token, and give it only at /userinfo."""
    token = await provider.authorize_access_token(request)
    person = token["userinfo"]
    if "email" in person or "tid" in person or "userinfo_endpoint" not in provider.server_metadata:
        return person
    fuller = await provider.userinfo(token=token)
    return fuller if fuller.get("sub") == person["sub"] else person


def _vouched_address(person: Any) -> str | None:
    """authentik calls every address unverified. Entra never says, and a guest's can be anything."""
    if person.get("email_verified") in (False, "false"):
        return None
    if "tid" not in person or person.get("xms_edov") in (True, "true", "1"):
        return person.get("email") or None
    is_a_member = person.get("idp", person["iss"]) == person["iss"]
    return (person.get("email") or person.get("preferred_username") or None) if is_a_member else None
