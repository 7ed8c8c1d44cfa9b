"""How a conversation ended, and what it was about. No wording is read here: each turn has said what it did."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from agent.events import Outcome
from agent.evidence import (
    ESCALATE,
    LOOK_UP,
    OF_THE_DOCUMENTS,
    READ_ATTACHMENTS,
    SAVE_MEMORY,
    SEARCH_KNOWLEDGE,
    SEARCH_MEMORY,
)

# Kinds of talk. The last asks for more than the answer before it gave.
THANKS, HELPED, UNHELPFUL, VAGUE, MORE = "thanks", "helped", "unhelpful", "vague", "more"
READINGS = (SEARCH_MEMORY, READ_ATTACHMENTS)  # these may run, and find something, even for a greeting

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
    def own_records(self) -> dict[str, bool]:
        """How the look-ups, the actions and the readings went."""
        others = *OF_THE_DOCUMENTS, SAVE_MEMORY, ESCALATE
        return {name: ok for name, ok in self.steps.items() if name not in others}

    @property
    def asks_nothing(self) -> bool:
        """Small talk, or only something to remember."""
        if self.outcome != Outcome.ANSWERED or self.article or self.talk in (UNHELPFUL, VAGUE):
            return False
        if self.talk:
            return not any(ok for name, ok in self.own_records.items() if name not in READINGS)
        return self.steps.keys() == {SAVE_MEMORY}

    @property
    def may_have_helped(self) -> bool:
        has_substance = bool(self.article) or any(self.own_records.values())
        return has_substance and self.outcome in (Outcome.ANSWERED, Outcome.QUOTED) and not self.awaits

    @property
    def resolution(self) -> Resolution:
        """The resolution if the customer leaves now, with no rating or verdict."""
        if self.outcome == Outcome.ESCALATED:
            return Resolution.ESCALATED
        actions = [ok for name, ok in self.own_records.items() if not name.startswith((LOOK_UP, *READINGS))]
        is_whole = not self.partial and all(actions)
        is_answered = self.may_have_helped and is_whole and self.talk != UNHELPFUL
        return Resolution.ASSUMED if is_answered else Resolution.UNRESOLVED

    @property
    def topic(self) -> str | None:
        """None if it brings no subject of its own, as with an objection or a wish for a person."""
        if self.talk == UNHELPFUL:
            return None
        if self.article:
            return self.article
        if any(self.own_records.values()) and self.outcome != Outcome.ABSTAINED:
            return OWN_RECORDS
        if self.talk:
            return None
        return NO_ARTICLE if SEARCH_KNOWLEDGE in self.steps else OWN_RECORDS if self.own_records else None


@dataclass(frozen=True)
class Standing:
    resolution: Resolution | None = None  # None for small talk alone
    topic: str = OTHER
    question: str = ""
    may_have_helped: bool = False  # only then can the customer confirm it


def standing_after(exchanges: Iterable[Exchange]) -> Standing:
    """The last question decides, together with what the customer made of its answer."""
    standing = Standing()
    for exchange in exchanges:
        if exchange.talk not in (THANKS, HELPED) and not exchange.asks_nothing:
            standing = replace(
                standing, resolution=exchange.resolution, may_have_helped=exchange.may_have_helped
            )
            if exchange.topic:
                standing = replace(standing, topic=exchange.topic, question=exchange.said)
        if standing.resolution in (None, Resolution.ESCALATED):
            continue
        if exchange.rating == "down":
            standing = replace(standing, resolution=Resolution.UNRESOLVED, may_have_helped=False)
        elif standing.may_have_helped and (exchange.rating == "up" or exchange.talk == HELPED):
            standing = replace(standing, resolution=Resolution.CONFIRMED)
    return standing
