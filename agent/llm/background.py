"""Model calls that no customer is waiting for."""

import asyncio
from asyncio import to_thread
from collections.abc import Callable, Coroutine
from dataclasses import asdict
from typing import Any, TypeVar

from sqlalchemy import exists, select

from agent.events import Usage
from agent.llm.models import Models, Shape
from stores.sql import Database
from stores.tables import Conversation, Message, now

POLL_SECONDS = 0.25

Result = TypeVar("Result")


class Background:
    def __init__(self, database: Database, models: Models, patience: float) -> None:
        self.models = models
        self._database = database
        self._patience = patience

    async def understands(self) -> bool:
        """While the model's size cannot be read, this fails, so that the job waits and nothing is done by halves."""
        return await self.models.size() != "too small"

    async def ask(
        self, conversation: Conversation, instructions: str, data: str, shape: type[Shape]
    ) -> Shape:
        """A reply of the given shape."""
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": data}]
        return await self._run(conversation, lambda usage: self.models.ask(messages, usage, shape))

    async def say(self, conversation: Conversation, messages: list[dict[str, Any]]) -> str:
        async def text(usage: Usage) -> str:
            return (await self.models.reply(messages, usage))[0]

        return await self._run(conversation, text)

    async def _run(
        self, conversation: Conversation, call: Callable[[Usage], Coroutine[Any, Any, Result]]
    ) -> Result:
        """Its tokens are booked to the conversation."""
        usage = Usage()
        # Ollama serves one prompt at a time, so a customer's goes first, until patience runs out.
        deadline = asyncio.get_running_loop().time() + (
            self._patience if self.models.routes[0].is_ollama else 0
        )
        work: asyncio.Task[Result] | None = None
        try:
            while not (work and work.done()):
                if asyncio.get_running_loop().time() < deadline and await to_thread(self._someone_waits):
                    if work:
                        work.cancel()
                    work = None
                    await asyncio.sleep(POLL_SECONDS)
                else:
                    work = work or asyncio.create_task(call(usage))
                    await asyncio.wait([work], timeout=POLL_SECONDS)
        finally:
            if work:
                work.cancel()
        await to_thread(self._book, conversation, usage)
        return work.result()

    def _someone_waits(self) -> bool:
        with self._database.staff() as session:
            return bool(session.scalar(select(exists().where(Message.answering_until > now()))))

    def _book(self, conversation: Conversation, usage: Usage) -> None:
        with self._database.locked_customer(conversation.customer_id) as session:
            if row := session.get(Conversation, conversation.id):
                row.background_usage = {
                    name: row.background_usage.get(name, 0) + value for name, value in asdict(usage).items()
                }
