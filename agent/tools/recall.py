"""Searching the customer's own memories."""

from asyncio import to_thread
from dataclasses import dataclass

from pydantic import Field

from agent.context import Context
from agent.evidence import SEARCH_MEMORY, Result
from agent.memory.recall import Recall, memory_evidence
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
        memories = await to_thread(self.recall.relevant, context.turn.customer_id, step.query)
        return Result(
            step.call(), [memory_evidence(each, now().date()) for each in memories], succeeded=bool(memories)
        )
