"""The signed links in a customer's mail: to confirm their address, and to say how the help was."""

from datetime import timedelta

from itsdangerous import BadData, URLSafeTimedSerializer

from services.wiring import Desk
from stores.errors import NotFound

CONFIRMING, RATING = timedelta(days=7), timedelta(days=30)


def confirmation_link(desk: Desk, ticket_id: str, email: str) -> str:
    return f"{desk.settings.public_url}/v1/addresses/{_signer(desk, 'address').dumps([ticket_id, email])}"


def read_confirmation(desk: Desk, secret: str) -> tuple[str, str]:
    """The ticket and the address."""
    try:
        ticket_id, email = _signer(desk, "address").loads(secret, max_age=int(CONFIRMING.total_seconds()))
    except BadData as error:
        raise NotFound("This link has expired. Leave your address in the chat again.") from error
    return ticket_id, email


def rating_link(desk: Desk, ticket_id: str) -> str:
    return f"{desk.settings.public_url}/v1/satisfaction/{_signer(desk, 'satisfaction').dumps(ticket_id)}"


def read_rating_link(desk: Desk, secret: str) -> str:
    """The ticket."""
    try:
        return str(_signer(desk, "satisfaction").loads(secret, max_age=int(RATING.total_seconds())))
    except BadData as error:
        raise NotFound("This link has expired.") from error


def _signer(desk: Desk, purpose: str) -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(desk.operators.cookie_key(), salt=purpose)
