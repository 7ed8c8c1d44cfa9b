"""Reading a whole page, when a search has found a part of it."""

from asyncio import to_thread
from dataclasses import dataclass
from itertools import accumulate

from pydantic import Field

from agent.context import Context
from agent.evidence import READ_PAGE, Result
from agent.knowledge.pages import Pages
from agent.steps import Step, Words
from agent.tools.search import as_evidence

MOST_CHARACTERS = 12_000


class ReadPage(Step):
    """Read a whole help article, when a search found the right one and not the part that you need."""

    tool = READ_PAGE
    document: Words = Field(description="Its name, as a search result gives it")
    start: int = Field(0, ge=0, le=10**6, description="Where to go on reading a long one")


@dataclass(frozen=True)
class PageReader:
    pages: Pages

    async def __call__(self, context: Context, step: ReadPage) -> Result:
        places = await to_thread(self.pages.of, context.viewer, step.document, step.start)
        sizes = accumulate(len(place.section_text) for place in places)
        count = max(sum(size <= MOST_CHARACTERS for size in sizes), 1)
        note = f"It goes on at start={step.start + count}." if count < len(places) else ""
        found = [as_evidence(place) for place in places[:count]]
        return Result(
            step.call(), found, note if found else "There is no such article.", succeeded=bool(found)
        )
