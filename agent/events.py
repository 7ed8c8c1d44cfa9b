"""What a turn yields, in order: sources, text, and one finished reply."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

Awaited = Literal["clarification", "confirmation", "choice"]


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
    lines: str = ""  # the same as `quote`, under the name that a choice has for it

    def __post_init__(self) -> None:
        object.__setattr__(self, "lines", self.quote)


@dataclass(frozen=True)
class Choice:
    title: str
    document: str
    lines: str  # what a tap shows
    place_id: str


@dataclass
class Usage:
    prompt_tokens: int = 0
    cached_tokens: int = 0
    completion_tokens: int = 0
    model_calls: int = 0
    cost: float = 0.0  # of the calls whose price is known
    unpriced_calls: int = 0


@dataclass(frozen=True)
class Sources:
    """The articles being read, before the first word."""

    titles: list[str]


@dataclass(frozen=True)
class Text:
    text: str
    is_menu: bool = False  # it only lists the choices, which a widget shows as buttons


@dataclass(frozen=True)
class Reply:
    conversation_id: str
    message_id: str | None
    text: str
    outcome: Outcome
    citations: list[Citation] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    tool_calls: list[str] = field(default_factory=list)
    awaits: Awaited | None = None
    cache: str | None = None
    usage: Usage = field(default_factory=Usage)
    model_failed: bool = False


Event = Sources | Text | Reply
