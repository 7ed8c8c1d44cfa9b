"""What a planner wants done. A step is also its tool's arguments, so none holds a customer's id."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal, Protocol, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict

from agent.context import Context
from agent.evidence import Call, Rounds
from stores.text import UNSTORABLE

StrategyName = Literal["auto", "tools", "guided", "simple"]


def _usable(text: str) -> str:
    if not text.strip() or UNSTORABLE.search(text):
        raise ValueError("give some text")
    return text


Words = Annotated[str, AfterValidator(_usable)]


class Step(BaseModel):
    """A model is offered those that have a described field, and is told their docstrings."""

    model_config = ConfigDict(frozen=True)
    tool: ClassVar[str]
    may_be_unavailable: ClassVar[bool] = True  # and the turn goes on without it

    def call(self) -> Call:
        return Call(self.tool, self.model_dump(exclude_defaults=True))


Kind = TypeVar("Kind", bound=Step)


@dataclass(frozen=True)
class Plan:
    steps: Sequence[Step] = ()
    is_last: bool = True  # or else the planner is asked again, with the results
    talk: str = ""  # what the message is, if it asks nothing; it names a fixed reply
    needs_an_answer: bool = False  # or else a person: they are upset, or it may be on a topic for people
    draft: str = ""  # a model's reply, still to be checked
    procedure: str = ""  # the one to start; the steps are then searches for questions asked beside it
    fallback: "Plan | None" = None  # for when there is no draft that may be sent

    def all(self, kind: type[Kind]) -> list[Kind]:
        return [step for step in self.steps if isinstance(step, kind)]


class Planner(Protocol):
    async def next(self, context: Context, rounds: Rounds) -> Plan: ...
