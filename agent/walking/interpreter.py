"""What a model is asked in a procedure: which option some words mean, and where in a message a value stands."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import RootModel

from agent.actions.values import as_said
from agent.context import Context
from agent.endpoints import Schema
from agent.llm.models import Models, read_shape, schema_format
from agent.llm.prompt import user
from stores.errors import ModelUnavailable
from stores.text import shorten

INSTRUCTIONS = "You work in customer support, and read customers' messages. Reply in JSON."
CHOOSE = 'We asked: {question}\nThe customer replied: "{text}"\n\nWhich of these does the customer mean?\n{options}'
COPY = """Customer: "{text}"

We would ask next: {question}
If the message already says so, copy the words that answer it. If it does not, write null."""
UNCLEAR = "They do not say"
MESSAGE_CHARACTERS, MOST_OPTIONS = 700, 30


@dataclass(frozen=True)
class Interpreter:
    models: Models

    async def choose(self, context: Context, question: str, text: str, labels: Sequence[str]) -> str | None:
        options = [*labels[:MOST_OPTIONS], UNCLEAR]
        task = CHOOSE.format(
            question=question,
            text=shorten(text, MESSAGE_CHARACTERS),
            options="\n".join(f"- {each}" for each in options),
        )
        chosen = await self._ask(context, task, {"type": "string", "enum": options})
        return str(chosen) if chosen in labels else None

    async def copy(self, context: Context, question: str, text: str) -> str | None:
        """Only words that the customer wrote."""
        task = COPY.format(question=question, text=shorten(text, MESSAGE_CHARACTERS))
        copied = await self._ask(context, task, {"anyOf": [{"type": "string"}, {"type": "null"}]})
        return as_said(copied, [text]) if isinstance(copied, str) else None

    async def _ask(self, context: Context, task: str, answer: Schema) -> Any:
        """None if the model is unavailable. The customer is then asked, and has the buttons."""
        if context.model_errors:
            return None
        shape = {"type": "object", "properties": {"answer": answer}, "required": ["answer"]}
        messages = [{"role": "system", "content": INSTRUCTIONS}, user(task)]
        try:
            with context.trace.timing("model"):
                reply, _ = await self.models.reply(
                    messages, context.usage, response_format=schema_format("Answer", shape)
                )
            return read_shape(reply, RootModel[dict[str, Any]]).root.get("answer")
        except ModelUnavailable as error:
            context.model_errors.append(str(error))
            return None
