"""What a turn yields, in order: sources, text, and one finished reply."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

Awaited = Literal["clarification", "confirmation"]


class Outcome(StrEnum):
    ANSWERED = "answered"
    QUOTED = "quoted"
    ABSTAINED = "abstained"
    ESCALATED = "escalated"
    WITH_HUMAN = "with_human"


@dataclass(frozen=True)
class Citation:
    document: str
    title: str
    quote: str
    section: str = ""
    page: int | None = None
    link: str | None = None


@dataclass
class Usage:
    prompt_tokens: int = 0
    cached_tokens: int = 0
    completion_tokens: int = 0
    model_calls: int = 0
    cost: float = 0.0


@dataclass(frozen=True)
class Sources:
    """The articles being read, before the first word."""

    titles: list[str]


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Reply:
    conversation_id: str
    message_id: str | None
    text: str
    outcome: Outcome
    citations: list[Citation] = field(default_factory=list)
    tool_calls: list[str] = field(default_factory=list)
    awaits: Awaited | None = None
    cache: str | None = None
    usage: Usage = field(default_factory=Usage)
    model_failed: bool = False


Event = Sources | Text | Reply
