"""The four tools. None takes a customer's id: that comes from the verified request."""

import asyncio
import logging
from asyncio import to_thread
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from agent.draft import Draft
from agent.evidence import ESCALATE, SAVE_MEMORY, SEARCH_KNOWLEDGE, SEARCH_MEMORY, Call, Step
from agent.handoff.tickets import Tickets
from agent.knowledge.excerpts import excerpts
from agent.knowledge.search import CERTAIN, ENOUGH, Knowledge, confidence
from agent.learning.learn import Learner
from agent.memory.recall import Recall, memory_evidence
from stores.errors import Unavailable
from stores.tables import now
from stores.text import UNSTORABLE

log = logging.getLogger(__name__)

UNAVAILABLE = "This is unavailable at the moment."
MAX_PARALLEL_CALLS = 6
EXCERPT_CHARACTERS = {"guided": 600, "tools": 1600}
SIMPLE_TOP = 5


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, str]  # all are required strings
    run: Callable[..., Awaitable[None]]  # fills in the step: (draft, step, **arguments)

    def schema(self) -> dict[str, Any]:
        properties = {name: {"type": "string", "description": text} for name, text in self.parameters.items()}
        parameters = {"type": "object", "properties": properties, "required": list(properties)}
        function = {"name": self.name, "description": self.description, "parameters": parameters}
        return {"type": "function", "function": function}


class Toolbox:
    def __init__(self, tools: Sequence[Tool]) -> None:
        self._tools = {tool.name: tool for tool in tools}
        self.schemas = [tool.schema() for tool in tools]

    async def run(self, draft: Draft, calls: Sequence[Call]) -> None:
        """Run one round of calls at once. A mistake in a call becomes its result, for the model to mend."""
        steps = [Step(call) for call in calls[:MAX_PARALLEL_CALLS]]
        if steps:
            with draft.timing("tools"):
                await asyncio.gather(*(self._run(draft, step) for step in steps))
            draft.rounds.append(steps)

    async def _run(self, draft: Draft, step: Step) -> None:
        tool, given = self._tools.get(step.call.name), step.call.arguments or {}
        if tool is None:
            step.ran, step.note = False, f"There is no such tool. Use one of: {', '.join(self._tools)}."
        elif not all(_is_text(given.get(name)) for name in tool.parameters):
            step.ran, step.note = False, f"Give a JSON object with text for: {', '.join(tool.parameters)}."
        else:
            try:
                await tool.run(draft, step, **{name: given[name] for name in tool.parameters})
            except Unavailable as error:
                log.warning("%s", error)
                step.note = UNAVAILABLE


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip()) and not UNSTORABLE.search(value)


def standard_tools(knowledge: Knowledge, recall: Recall, learner: Learner, tickets: Tickets) -> list[Tool]:
    async def search_knowledge(draft: Draft, step: Step, query: str) -> None:
        if draft.strategy == "simple":
            passages = await to_thread(knowledge.search, query, (), SIMPLE_TOP)
            step.evidence = [passage.evidence() for passage in passages]
        else:
            passages = await to_thread(knowledge.search, query, draft.window.said())
            step.evidence = excerpts(query, passages, EXCERPT_CHARACTERS[draft.strategy])
        strength = confidence(query, passages)
        step.answers, step.is_certain = strength >= ENOUGH, strength >= CERTAIN

    async def search_memory(draft: Draft, step: Step, query: str) -> None:
        memories = await to_thread(recall.relevant, draft.turn.customer_id, query)
        step.answers = bool(memories)
        if draft.strategy == "simple":
            memories = await to_thread(recall.ranked, draft.turn.customer_id, query, SIMPLE_TOP)
        step.evidence = [memory_evidence(memory, now().date()) for memory in memories]

    async def save_memory(draft: Draft, step: Step, memory: str) -> None:
        step.answers = await learner.save(draft.turn, memory)
        step.note = (
            "Saved." if step.answers else "Not saved: only lasting facts that the customer stated are."
        )

    async def escalate(draft: Draft, step: Step, reason: str, summary: str) -> None:
        await to_thread(tickets.open, draft.turn, reason, summary)
        step.note = "A ticket was opened."

    return [
        Tool(
            SEARCH_KNOWLEDGE,
            "Search the help articles. Use it for every question about products, policies or procedures.",
            {"query": "A question that makes sense on its own"},
            search_knowledge,
        ),
        Tool(
            SEARCH_MEMORY,
            "Search notes from this customer's past conversations, when they refer to their own history.",
            {"query": "What to look for"},
            search_memory,
        ),
        Tool(
            SAVE_MEMORY,
            "Keep a lasting fact or preference that the customer has just stated about themselves.",
            {"memory": "One sentence, close to their own words"},
            save_memory,
        ),
        Tool(
            ESCALATE,
            "Hand over to a person: when asked to, when the customer is angry, or for a disputed charge.",
            {"reason": "Why, in a few words", "summary": "The issue and what was tried"},
            escalate,
        ),
    ]
