"""Model calls that no customer is waiting for."""

import asyncio
import json
from asyncio import to_thread
from dataclasses import asdict
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from sqlalchemy import exists, select

from agent.events import Usage
from agent.llm.models import Models
from stores.errors import ModelUnavailable
from stores.sql import Database
from stores.tables import Conversation, Message, now

POLL_SECONDS = 0.25

Shape = TypeVar("Shape", bound=BaseModel)


class Background:
    def __init__(self, database: Database, models: Models, patience: float) -> None:
        self.models = models
        self._database = database
        self._patience = patience

    async def ask(
        self, conversation: Conversation, instructions: str, data: str, shape: type[Shape]
    ) -> Shape:
        """A reply of the given shape. Its tokens are booked to the conversation."""
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": data}]
        schema = {"name": shape.__name__, "schema": shape.model_json_schema()}
        options: dict[str, Any] = {"response_format": {"type": "json_schema", "json_schema": schema}}
        usage = Usage()

        async def call() -> str:
            pieces = self.models.stream(messages, usage, **options)
            return "".join([piece async for piece in pieces if isinstance(piece, str)])

        # Ollama serves one prompt at a time, so a customer's goes first, until patience runs out.
        deadline = asyncio.get_running_loop().time() + (
            self._patience if self.models.routes[0].is_ollama else 0
        )
        work: asyncio.Task[str] | None = None
        try:
            while not (work and work.done()):
                if asyncio.get_running_loop().time() < deadline and await to_thread(self._someone_waits):
                    if work:
                        work.cancel()
                    work = None
                    await asyncio.sleep(POLL_SECONDS)
                else:
                    work = work or asyncio.create_task(call())
                    await asyncio.wait([work], timeout=POLL_SECONDS)
        finally:
            if work:
                work.cancel()
        await to_thread(self._book, conversation, usage)
        return _read(work.result(), shape)

    def _someone_waits(self) -> bool:
        with self._database.staff() as session:
            return bool(session.scalar(select(exists().where(Message.answering_until > now()))))

    def _book(self, conversation: Conversation, usage: Usage) -> None:
        with self._database.locked_customer(conversation.customer_id) as session:
            if row := session.get(Conversation, conversation.id):
                row.background_usage = {
                    name: row.background_usage.get(name, 0) + value for name, value in asdict(usage).items()
                }


def _read(reply: str, shape: type[Shape]) -> Shape:
    """Not every provider holds its model to the schema, so the object may stand among other words."""
    for start in (place for place, character in enumerate(reply) if character == "{"):
        try:
            return shape.model_validate(json.JSONDecoder().raw_decode(reply, start)[0])
        except (ValueError, ValidationError, RecursionError):
            continue
    raise ModelUnavailable(f"The model's reply was not the JSON asked for ({shape.__name__}).")
