"""The link by which an address's owner agrees to get a conversation there."""

from datetime import timedelta

from itsdangerous import BadData, URLSafeTimedSerializer

from services.wiring import Desk
from stores.errors import NotFound

LIFETIME = timedelta(days=7)


def confirmation_link(desk: Desk, ticket_id: str, email: str) -> str:
    return f"{desk.settings.public_url}/v1/addresses/{_signer(desk).dumps([ticket_id, email])}"


def read_confirmation(desk: Desk, secret: str) -> tuple[str, str]:
    """The ticket and the address."""
    try:
        ticket_id, email = _signer(desk).loads(secret, max_age=int(LIFETIME.total_seconds()))
    except BadData as error:
        raise NotFound("This link has expired. Leave your address in the chat again.") from error
    return ticket_id, email


def _signer(desk: Desk) -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(desk.operators.cookie_key(), salt="address")
