"""A throwaway customer who talks to the real agent. Nobody is notified, and nothing of them stays."""

import secrets
from asyncio import to_thread
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from datetime import timedelta

from sqlalchemy import delete

from agent.conversations.transcript import Said, Transcripts
from agent.events import Choice, Reply, Usage
from agent.handoff.notices import Notices
from agent.handoff.tickets import Tickets
from agent.replying import shown_text
from agent.steps import StrategyName
from services.wiring import Desk
from stores.audiences import Attributes
from stores.errors import ModelUnavailable
from stores.tables import Customer


@dataclass(frozen=True)
class Result:
    strategy: StrategyName
    answer: str
    outcome: str
    awaits: str | None
    choices: list[Choice]
    retrieved: list[str]  # documents
    usage: Usage
    first_word_seconds: float
    seconds: float


class Rehearsal:
    def __init__(self, desk: Desk, customer_id: str, strategy: StrategyName) -> None:
        self._desk = desk
        self._customer_id = customer_id
        self._transcripts = Transcripts(desk.database, learn_after=timedelta(days=1))  # never by the worker
        self._agent = desk.make_agent(
            strategy, self._transcripts, Tickets(desk.database, Notices()), cache=None
        )
        self._strategy = strategy
        self._conversation_id: str | None = None

    async def ask(
        self, text: str, history: Sequence[Said] = (), attributes: Attributes | None = None
    ) -> Result:
        turn = await to_thread(
            self._transcripts.receive,
            self._customer_id,
            text,
            conversation_id=self._conversation_id,
            history=history,
            attributes=attributes,
        )
        self._conversation_id = turn.conversation_id
        [reply] = [
            event
            async for event in self._agent.answer(replace(turn, may_act=False))
            if isinstance(event, Reply)
        ]
        _, messages, _ = await to_thread(self._transcripts.read, self._customer_id, turn.conversation_id)
        found = [
            item["citation"] for steps in messages[-1].rounds for step in steps for item in step["evidence"]
        ]
        documents = [citation["document"] for citation in found if citation] or [
            each.document for each in reply.citations
        ]
        seconds = messages[-1].trace.get("ms", {}).get("total", 0) / 1000  # a reply goes out whole
        return Result(
            self._strategy,
            shown_text(messages[-1]),
            reply.outcome,
            reply.awaits,
            reply.choices,
            list(dict.fromkeys(documents)),
            reply.usage,
            seconds,
            seconds,
        )

    async def learn(self) -> Usage:
        """Do the worker's part now. Returns what it has cost in this conversation."""
        ids = self._customer_id, str(self._conversation_id)
        with suppress(ModelUnavailable):  # what the attempt cost is booked all the same
            await self._desk.learner.learn(*ids, eagerly=self._strategy == "simple")
        conversation, _, _ = await to_thread(self._transcripts.read, *ids)
        return Usage(**conversation.background_usage)


@asynccontextmanager
async def rehearsal(desk: Desk, strategy: StrategyName) -> AsyncIterator[Rehearsal]:
    customer_id = await to_thread(
        desk.customers.find_or_add, f"rehearsal-{secrets.token_hex(12)}", anonymous=True
    )
    try:
        yield Rehearsal(desk, customer_id, strategy)
    finally:
        await to_thread(_remove, desk, customer_id)


def _remove(desk: Desk, customer_id: str) -> None:
    with desk.database.customer(customer_id) as session:
        session.execute(delete(Customer).where(Customer.id == customer_id))
    desk.index.forget_customer(customer_id)
