"""How a conversation ended, and what it was about. No wording is read here: each turn has said what it did."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from agent.events import Outcome
from agent.evidence import ESCALATE, SAVE_MEMORY, SEARCH_KNOWLEDGE
from agent.request import UNHELPFUL, VAGUE

THANKS = "thanks"

# Topics, where no article gives its title:
NO_ARTICLE = "No article"
OWN_RECORDS = "Look-ups and actions"
OTHER = "Other"


class Resolution(StrEnum):
    CONFIRMED = "confirmed"
    ASSUMED = "assumed"
    UNRESOLVED = "unresolved"
    ESCALATED = "escalated"


RESOLVED = (Resolution.CONFIRMED, Resolution.ASSUMED)


@dataclass(frozen=True)
class Exchange:
    """A customer's message, and what the agent made of it."""

    said: str
    outcome: str | None = None  # None if no reply was stored
    talk: str | None = None
    awaits: str | None = None
    partial: bool = False
    rating: str | None = None
    article: str | None = None  # the title of the first that it cites
    steps: dict[str, bool] = field(default_factory=dict)  # whether each tool that ran succeeded

    @classmethod
    def of(cls, said: str, reply: Any) -> "Exchange":
        steps: dict[str, bool] = {}
        for step in (step for steps in reply.rounds for step in steps if step["ran"]):
            steps[step["call"]["name"]] = steps.get(step["call"]["name"]) or step["answers"]
        article = reply.citations[0]["title"] if reply.citations else None
        return cls(said, reply.outcome, reply.talk, reply.awaits, reply.partial, reply.rating, article, steps)

    @property
    def own_records(self) -> list[bool]:
        """How the look-ups and actions went, and the readings of memories and attachments."""
        return [
            ok for name, ok in self.steps.items() if name not in (SEARCH_KNOWLEDGE, SAVE_MEMORY, ESCALATE)
        ]

    @property
    def asks_nothing(self) -> bool:
        """Small talk, or only something to remember."""
        if self.outcome != Outcome.ANSWERED or self.article or self.talk in (UNHELPFUL, VAGUE):
            return False
        return self.steps.keys() == {SAVE_MEMORY} or (bool(self.talk) and not any(self.own_records))


@dataclass(frozen=True)
class Standing:
    resolution: Resolution | None = None  # None for small talk alone
    topic: str = OTHER
    question: str = ""
    may_have_helped: bool = False  # so thanks mean that it did, and are not mere politeness


def standing_after(exchanges: Iterable[Exchange]) -> Standing:
    """The last question decides, together with what the customer made of its answer."""
    standing = Standing()
    for exchange in exchanges:
        if exchange.talk != THANKS and not exchange.asks_nothing:
            standing = _after_a_question(standing, exchange)
        if standing.resolution in (None, Resolution.ESCALATED):
            continue
        if exchange.rating == "down":
            standing = replace(standing, resolution=Resolution.UNRESOLVED, may_have_helped=False)
        elif standing.may_have_helped and (exchange.rating == "up" or exchange.talk == THANKS):
            standing = replace(standing, resolution=Resolution.CONFIRMED)
    return standing


def _after_a_question(before: Standing, exchange: Exchange) -> Standing:
    has_substance = bool(exchange.article) or any(exchange.own_records)
    may_have_helped = (
        exchange.outcome in (Outcome.ANSWERED, Outcome.QUOTED) and has_substance and not exchange.awaits
    )
    if exchange.outcome == Outcome.ESCALATED:
        resolution = Resolution.ESCALATED
    elif may_have_helped and exchange.outcome == Outcome.ANSWERED and not exchange.partial:
        resolution = Resolution.ASSUMED
    else:
        resolution = Resolution.UNRESOLVED
    if topic := _topic(exchange):
        return Standing(resolution, topic, exchange.said, may_have_helped)
    return Standing(resolution, before.topic, before.question)


def _topic(exchange: Exchange) -> str | None:
    """None if it brings no subject of its own, as with an objection or a wish for a person."""
    if exchange.article:
        return exchange.article
    if any(exchange.own_records) and exchange.outcome != Outcome.ABSTAINED:
        return OWN_RECORDS
    if SEARCH_KNOWLEDGE in exchange.steps and not exchange.talk:
        return NO_ARTICLE
    return OWN_RECORDS if exchange.own_records and not exchange.talk else None
