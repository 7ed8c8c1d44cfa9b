"""Pieces that request and response bodies share."""

import re
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict

from agent.profile import Email
from stores.text import UNSTORABLE


def _storable(text: str) -> str:
    if UNSTORABLE.search(text):
        raise ValueError("text may not hold NUL or half of a surrogate pair")
    return text


def _only_text(content: Any) -> Any:
    """OpenAI's content is a string, null, or a list of parts."""
    if not isinstance(content, list):
        return "" if content is None else content
    if not all(isinstance(part, dict) and isinstance(part.get("text"), str) for part in content):
        raise ValueError("only text parts are supported")
    return "\n".join(part["text"] for part in content)


def _in_utc(moment: datetime) -> datetime:
    if not 1970 <= moment.year < 9999:
        raise ValueError("give a year from 1970 to 9998")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _has_a_whole_domain(email: str) -> str:
    if not re.search(r"\.[A-Za-z][\w-]+$", email):
        raise ValueError("the address needs its whole domain, as in bob@example.com")
    return email


CustomersEmail = Annotated[Email, AfterValidator(_has_a_whole_domain)]
Moment = Annotated[datetime, AfterValidator(_in_utc)]
Str = Annotated[str, AfterValidator(_storable)]


class Said(BaseModel):
    role: Str
    content: Annotated[Str, BeforeValidator(_only_text)] = ""


class FromRow(BaseModel):
    model_config = ConfigDict(from_attributes=True)
