"""Customer tokens: JWTs that the company's site, or this server, signs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

import jwt
from pydantic import BaseModel, ValidationError

from services.validation import describe
from stores.audiences import Attributes
from stores.errors import FrontdeskError
from stores.text import shorten

AUDIENCE = "frontdesk"


class Unauthorized(FrontdeskError):
    """The request has no credential that we accept."""


@dataclass(frozen=True)
class Identity:
    name: str
    anonymous: bool = False  # visitors are a namespace of their own
    # These describe them, and do not tell them apart:
    attributes: Attributes = field(default_factory=dict, compare=False, repr=False)
    full_name: str | None = field(default=None, compare=False, repr=False)
    email: str | None = field(default=None, compare=False, repr=False)


class _Claims(BaseModel):
    attributes: Attributes | None = None


def is_of_the_demo(name: str) -> bool:
    """The demo signs anyone in, under such a name."""
    return bool(re.fullmatch("demo-[0-9a-f]{24}", name))


def sign(identity: Identity, key: str, lifetime: timedelta) -> str:
    claims = {"sub": identity.name, "aud": AUDIENCE, "exp": datetime.now(UTC) + lifetime}
    more = {
        "anonymous": identity.anonymous,
        "attributes": identity.attributes,
        "name": identity.full_name,
        "email": identity.email,
    }
    return jwt.encode(claims | {name: value for name, value in more.items() if value}, key, "HS256")


def verify(token: str, keys: Sequence[str]) -> Identity:
    for key in keys:
        try:
            claims = jwt.decode(token, key, ["HS256"], audience=AUDIENCE, options={"require": ["sub", "exp"]})
        except jwt.ExpiredSignatureError as error:
            raise Unauthorized("The token has expired.") from error
        except jwt.InvalidTokenError:
            continue
        return _identity(claims)
    raise Unauthorized("That is neither the back-end key nor a valid customer token.")


def _identity(claims: dict[str, Any]) -> Identity:
    try:
        attributes = _Claims.model_validate(claims).attributes or {}
    except ValidationError as error:
        raise Unauthorized(
            f"The token's attributes must be strings or lists of strings ({describe(error.errors()[0])})."
        ) from error
    full_name, email = (
        shorten("".join(filter(str.isprintable, " ".join(each.split()))), 200)
        if isinstance(each, str)
        else None
        for each in (claims.get("name"), claims.get("email"))
    )
    return Identity(claims["sub"], claims.get("anonymous") is True, attributes, full_name, email)
