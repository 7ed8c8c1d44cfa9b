"""Runs steps, each by its tool. To add a tool, write its file, and name it in services/strategies.py."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from agent.context import Context
from agent.evidence import Call, Note, Result
from agent.steps import Step
from stores.errors import Unavailable

log = logging.getLogger(__name__)

Tool = Callable[[Context, Any], Awaitable[Result | list[Result]]]


class Mistake(Step):
    """A model's call that cannot be run. Its result tells the model what to mend."""

    made: Call
    remedy: str

    def call(self) -> Call:
        return self.made


@dataclass(frozen=True)
class Toolbox:
    tools: Mapping[type[Step], Tool]

    async def run(self, context: Context, steps: Sequence[Step]) -> list[list[Result]]:
        """One round of results, or none if there are no steps."""
        with context.trace.timing("tools"):
            done = await asyncio.gather(*(self._run(context, step) for step in steps))
        return [[result for each in done for result in each]] if steps else []

    async def _run(self, context: Context, step: Step) -> list[Result]:
        if isinstance(step, Mistake):
            return [Result(step.made, note=step.remedy, ran=False)]
        try:
            done = await self.tools[type(step)](context, step)
        except Unavailable as error:
            if not step.may_be_unavailable:
                raise
            log.warning("%s", error)
            return [Result(step.call(), note=Note.UNAVAILABLE)]
        return done if isinstance(done, list) else [done]

    def offered(self) -> dict[str, type[Step]]:
        """By name, the steps that a model may ask for."""
        return {kind.tool: kind for kind in self.tools if described_fields(kind)}


def described_fields(kind: type[Step]) -> list[str]:
    return [name for name, field in kind.model_fields.items() if field.description]
