"""Customer tokens: JWTs that the company's site, or this server, signs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import jwt

from stores.errors import FrontdeskError

AUDIENCE = "frontdesk"


class Unauthorized(FrontdeskError):
    """The request has no credential that we accept."""


@dataclass(frozen=True)
class Identity:
    name: str
    anonymous: bool = False  # visitors are a namespace of their own


def is_of_the_demo(name: str) -> bool:
    """The demo signs anyone in, under such a name."""
    return bool(re.fullmatch("demo-[0-9a-f]{24}", name))


def sign(identity: Identity, key: str, lifetime: timedelta) -> str:
    claims = {"sub": identity.name, "aud": AUDIENCE, "exp": datetime.now(UTC) + lifetime}
    return jwt.encode(claims | ({"anonymous": True} if identity.anonymous else {}), key, "HS256")


def verify(token: str, keys: Sequence[str]) -> Identity:
    for key in keys:
        try:
            claims = jwt.decode(token, key, ["HS256"], audience=AUDIENCE, options={"require": ["sub", "exp"]})
        except jwt.ExpiredSignatureError as error:
            raise Unauthorized("The token has expired.") from error
        except jwt.InvalidTokenError:
            continue
        return Identity(claims["sub"], claims.get("anonymous") is True)
    raise Unauthorized("That is neither the back-end key nor a valid customer token.")
