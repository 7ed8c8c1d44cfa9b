"""Opening one of the choices that the last reply offered. It needs no model."""

from asyncio import to_thread
from dataclasses import dataclass, replace

from agent.context import Context
from agent.events import Choice
from agent.evidence import OPEN_CHOICE, Call, Result
from agent.knowledge.pages import Pages
from agent.steps import Step
from agent.tools.search import Search, Searcher, as_evidence


class OpenChoice(Step):
    tool = OPEN_CHOICE
    choice: Choice

    def call(self) -> Call:
        return Call(self.tool, {"title": self.choice.title})


@dataclass(frozen=True)
class ChoiceOpener:
    pages: Pages
    search: Searcher

    async def __call__(self, context: Context, step: OpenChoice) -> Result:
        """If the place has changed since it was offered, its old lines may no longer be true."""
        if not (place := await to_thread(self.pages.place, context.viewer, step.choice.place_id)):
            return await self.search(context, Search(query=step.choice.title))
        item = replace(as_evidence(place), text=step.choice.lines, label=step.choice.title)
        return Result(step.call(), [item], succeeded=True)
