"""A strategy is one choice of who understands, how much is found, and who writes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from agent.context import Context
from agent.gathered import Gathered
from agent.knowledge.find import Finder
from agent.request import Request
from agent.writing.draft import Brief, Draft, Tally
from agent.writing.endings import Endings
from agent.writing.translation import Translator

StrategyName = Literal["auto", "tools", "guided", "simple"]


class Understanding(Protocol):
    async def understand(self, context: Context) -> Request: ...

    async def reconsider(self, context: Context, gathered: Gathered, tally: Tally) -> Request | None:
        """What more is wanted after a draft that gave no answer, or that called tools."""


class Writer(Protocol):
    def write(
        self, context: Context, gathered: Gathered, brief: Brief, rejected: Sequence[str]
    ) -> Draft | None:
        """None if this is not worth a model call. `rejected` are the failed sentences of the last draft."""


@dataclass(frozen=True)
class Strategy:
    name: str
    understanding: Understanding
    finder: Finder
    briefs: Callable[[Context, Gathered], list[Brief]]
    writer: Writer | None  # None without a model
    translator: Translator | None  # None if the writer uses the customer's language, or cannot
    endings: Endings
    shares_answers: bool = True
