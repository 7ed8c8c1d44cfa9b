"""Model calls that no customer is waiting for."""

import asyncio
import logging
import time
from asyncio import to_thread
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import asdict
from typing import Any, TypeVar

from sqlalchemy import exists, select

from agent.events import Usage
from agent.llm.models import Models, Shape
from agent.llm.prompt import Prompter
from stores.sql import Database
from stores.tables import Conversation, Message, now

log = logging.getLogger(__name__)

POLL_SECONDS = 0.25
LULL_SECONDS = 1  # longer than the worker takes between two prompts

Result = TypeVar("Result")
Call = Callable[[Usage], Coroutine[Any, Any, Result]]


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

    async def keep_instructions_read(self, prompter: Callable[[], Awaitable[Prompter | None]]) -> None:
        """Ollama remembers one prompt. The worker's or the check's takes the place of the long instructions and
        tools that turns begin with, so they are read again in the next lull, and not while a customer waits."""
        while self.models.routes[0].is_ollama:
            await asyncio.sleep(POLL_SECONDS)
            since = self.models.toolless_since
            if since and time.monotonic() - since > LULL_SECONDS:
                self.models.toolless_since = None
                try:
                    if writing := await prompter():
                        await self._giving_way(writing.read_ahead, Usage())
                except Exception as error:  # it only saves time, and the next turn will report the fault
                    log.info("The instructions were not read ahead: %s", type(error).__name__)

    async def _run(self, conversation: Conversation, call: Call[Result]) -> Result:
        """Its tokens are booked to the conversation."""
        usage = Usage()
        try:
            return await self._giving_way(call, usage)
        finally:
            await to_thread(self._book, conversation, usage)

    async def _giving_way(self, call: Call[Result], usage: Usage) -> Result:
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
