"""Searching the documents."""

from asyncio import to_thread
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import Field

from agent.context import Context
from agent.events import Citation
from agent.evidence import SEARCH_KNOWLEDGE, Evidence, Kind, Note, Result
from agent.knowledge.asks import Ask
from agent.knowledge.search import NEAREST, Knowledge, Place, are_near
from agent.steps import Step, Words


class Search(Step):
    """Search the help articles. Use it for every question about products, policies or procedures, once for each thing asked."""

    tool = SEARCH_KNOWLEDGE
    query: Words = Field(
        description="A question that makes sense on its own, in the words and language of the articles"
    )
    ask: Ask | None = Field(None, exclude=True)  # the customer's own words, with what they lean on


@dataclass(frozen=True)
class Searcher:
    knowledge: Knowledge
    most: int

    async def __call__(self, context: Context, step: Search) -> Result:
        ask = step.ask or Ask(step.query)
        places = await to_thread(self.knowledge.seen_by(context.viewer).find, ask, self.most)
        is_near = are_near([place.score for place in places])
        found = [as_evidence(place) for place in (places if is_near else places[:NEAREST])]
        return Result(step.call(), found, "" if is_near else Note.NOTHING_NEAR, succeeded=is_near, ask=ask)


def as_evidence(place: Place) -> Evidence:
    citation = Citation(place.document, place.title, "", place.headings, place.page, place.link)
    kind: Kind = "correction" if place.is_correction else "passage"
    return Evidence(
        kind, place.section_text, path([place.title, place.headings]), place.place_id, citation, place.score
    )


def path(headings: Sequence[str]) -> str:
    return " › ".join(filter(None, headings))
