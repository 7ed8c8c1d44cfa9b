"""Which conversations are meant. The API, the console's list and every figure of Insights share these."""

import re
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, Field, model_validator
from sqlalchemy import ColumnElement, exists, select
from sqlalchemy.orm import InstrumentedAttribute, aliased

from agent.conversations.digests import Digests
from agent.conversations.resolution import RESOLVED, Resolution
from agent.customers.names import is_called, is_same_person
from agent.events import Outcome
from stores.search import has_all, phrases_of
from stores.tables import Customer, Digest, Suggestion, Ticket

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
Fate = Literal["unchanged", "edited", "discarded"]
GROUPS = {"resolved": RESOLVED, "counted": tuple(Resolution)}


def _to_the_end_of_a_day(given: Any) -> Any:
    return f"{given}T23:59:59.999999" if re.fullmatch(r"\d{4}-\d\d-\d\d", str(given)) else given


class Period(BaseModel):
    """A conversation is dated by its last message."""

    since: datetime | None = Field(None, description="A day or a moment. In `zone`, unless it has an offset.")
    until: Annotated[datetime, BeforeValidator(_to_the_end_of_a_day)] | None = Field(
        None, description="Likewise. A day is included whole."
    )
    zone: ZoneInfo = Field(ZoneInfo("UTC"), description="Such as `Europe/Berlin`. Days begin and end in it.")
    brand: str | None = Field(None, description="Only the conversations of this brand.")

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A form also sends the fields that were left empty."""
        return {name: value for name, value in given.items() if value is not None and str(value).strip()}

    @model_validator(mode="after")
    def _runs_forwards(self) -> Self:
        self.since, self.until = (
            each and each.replace(tzinfo=each.tzinfo or self.zone) for each in (self.since, self.until)
        )
        if not all(EPOCH.year <= each.year < 9999 for each in (self.since, self.until) if each):
            raise ValueError("give a year from 1970 to 9998")
        if self.since and self.until and self.since > self.until:
            raise ValueError("the first day is later than the last")
        return self

    def holds(self, moment: InstrumentedAttribute[datetime]) -> list[ColumnElement[bool]]:
        return [
            *([moment >= self.since] if self.since else []),
            *([moment <= self.until] if self.until else []),
        ]

    def within(self) -> list[ColumnElement[bool]]:
        return [*self.holds(Digest.ended_at), *([Digest.brand == self.brand.lower()] if self.brand else [])]


class Filters(Period):
    q: str = Field(
        "",
        max_length=500,
        description="Words that were all said, or the customer's name or address. Put a phrase in quotes.",
    )
    customer: str | None = Field(None, description="The customer's id.")
    resolution: Literal["confirmed", "assumed", "unresolved", "escalated", "resolved", "counted"] | None = (
        Field(None, description="`resolved` is the first two, and `counted` all four.")
    )
    rating: Literal["up", "down"] | None = Field(None, description="Of any reply.")
    outcome: Outcome | None = Field(None, description="Of any reply.")
    topic: str | None = Field(None, description="As Insights names it.")
    asked: str | None = Field(
        None, pattern=r"^[0-9]{1,9}(,[0-9]{1,9}){0,99}$", description="A group of questions, from Insights."
    )
    draft: Fate | None = Field(None, description="What became of any draft.")
    replied: bool | None = Field(None, description="Whether a person has replied to a ticket.")
    cached: bool | None = Field(None, description="Whether any reply came from the answer cache.")

    def conditions(self, digests: Digests) -> list[ColumnElement[bool]]:
        wanted, its_ticket = self.within(), Ticket.conversation_id == Digest.conversation_id
        if self.q:
            named = select(Customer.id).where(is_called(self.q, in_part=False))
            wanted.append(has_all(digests.database, phrases_of(self.q)) | Digest.customer_id.in_(named))
        if self.customer:
            wanted.append(Digest.customer_id.in_(select(Customer.id).where(is_same_person(self.customer))))
        if self.resolution:
            wanted.append(digests.resolution().in_(map(str, GROUPS.get(self.resolution, [self.resolution]))))
        if self.rating:
            wanted.append(Digest.ratings.contains(self.rating))
        if self.outcome:
            wanted.append(Digest.outcomes.contains(self.outcome.value))
        if self.topic:
            wanted.append(Digest.topic == self.topic)
        if self.asked:  # by the ids of digests, so that no customer's words are in the address
            example, ids = aliased(Digest), map(int, self.asked.split(","))
            wanted.append(Digest.question.in_(select(example.question).where(example.id.in_(ids))))
        if self.draft:
            wanted.append(
                exists().where(its_ticket, Suggestion.ticket_id == Ticket.id, Suggestion.fate == self.draft)
            )
        if self.replied is not None:
            wanted.append(exists().where(its_ticket, Ticket.first_reply_at.is_not(None)) == self.replied)
        if self.cached is not None:
            wanted.append((Digest.cached > 0) == self.cached)
        return wanted
