"""Searching the customer's own memories."""

from asyncio import to_thread
from dataclasses import dataclass

from pydantic import Field

from agent.context import Context
from agent.evidence import SEARCH_MEMORY, Result
from agent.memory.recall import MOST_LISTED, Recall, asks_for_everything, memory_evidence
from agent.steps import Step, Words
from stores.tables import now


class Recollect(Step):
    """Search notes from this customer's past conversations, when they refer to their own history."""

    tool = SEARCH_MEMORY
    query: Words = Field(description="What to look for")


@dataclass(frozen=True)
class Recollector:
    recall: Recall

    async def __call__(self, context: Context, step: Recollect) -> Result:
        customer_id, unlisted = context.turn.customer_id, 0
        if is_a_list := asks_for_everything(f"{step.query} {context.text}"):
            held = await to_thread(self.recall.ranked, customer_id)
            memories, unlisted = held[:MOST_LISTED], len(held[MOST_LISTED:])
        else:
            memories = await to_thread(self.recall.relevant, customer_id, step.query)
        found = [memory_evidence(each, now().date()) for each in memories]
        return Result(step.call(), found, succeeded=bool(found), unlisted=unlisted if is_a_list else None)
