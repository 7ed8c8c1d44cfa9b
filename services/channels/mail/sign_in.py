"""What SMTP and IMAP share: whom to trust, and the OAuth2 token."""

import ssl
import time
from functools import cached_property

import httpx
from pydantic import BaseModel, ValidationError

from services.channels.servers import MailServer
from services.settings import Settings
from stores.errors import Unavailable

TIMEOUT_SECONDS = 20


class Grant(BaseModel):
    access_token: str
    expires_in: float = 300


class SignIn:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._token, self._good_until = "", 0.0

    @cached_property
    def tls(self) -> ssl.SSLContext:
        context = ssl.create_default_context()
        if path := self.settings.mail_ca_file:
            try:
                context.load_verify_locations(path)
            except OSError as error:
                raise Unavailable("FRONTDESK_MAIL_CA_FILE must hold certificates in PEM form.") from error
        return context

    def token_for(self, server: MailServer) -> str | None:
        """None for a server that is given a password."""
        if server.password or not self.settings.mail_oauth_url:
            return None
        if time.monotonic() > self._good_until:
            grant = self._ask_for_a_token()
            self._token, self._good_until = grant.access_token, time.monotonic() + grant.expires_in / 2
        return self._token

    def refusal(self, protocol: str) -> Unavailable:
        """The error for a sign-in that failed. The next one starts with a new token."""
        self._good_until = 0
        return Unavailable(
            f"The {protocol} server refused the sign-in. Check the user in FRONTDESK_{protocol}_URL, "
            "and its password or FRONTDESK_MAIL_OAUTH_*."
        )

    def _ask_for_a_token(self) -> Grant:
        settings = self.settings
        form = {
            "grant_type": "refresh_token" if settings.mail_oauth_refresh_token else "client_credentials",
            "refresh_token": settings.mail_oauth_refresh_token,
            "client_id": settings.mail_oauth_client_id,
            "client_secret": settings.mail_oauth_client_secret,
            "scope": settings.mail_oauth_scope,
        }
        given = {name: value for name, value in form.items() if value}
        try:
            response = httpx.post(
                str(settings.mail_oauth_url), data=given, timeout=TIMEOUT_SECONDS, verify=self.tls
            )
            return Grant.model_validate_json(response.content)
        except httpx.HTTPError as error:
            raise Unavailable(f"FRONTDESK_MAIL_OAUTH_URL did not answer ({type(error).__name__}).") from error
        except ValidationError:  # its text could hold the token
            raise Unavailable(
                f"FRONTDESK_MAIL_OAUTH_URL gave no token (HTTP {response.status_code}). "
                "Check the client's id, secret and scope."
            ) from None


def without_tls(protocol: str) -> Unavailable:
    return Unavailable(
        f"The {protocol} server offers no STARTTLS, and Frontdesk never signs in without TLS. "
        f"Turn it on there, or begin FRONTDESK_{protocol}_URL with {protocol.lower()}s://."
    )


def failure(protocol: str, error: Exception) -> Unavailable:
    """A server's own words may quote an address, so they are left out."""
    if isinstance(error, ssl.SSLCertVerificationError):
        return Unavailable(
            f"The {protocol} server's certificate is not trusted ({error.verify_message}). "
            "For a private one, set FRONTDESK_MAIL_CA_FILE."
        )
    code = getattr(error, "smtp_code", None) or type(error).__name__
    return Unavailable(f"The {protocol} server failed ({code}). Check FRONTDESK_{protocol}_URL.")
