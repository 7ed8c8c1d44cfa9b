"""What a model is asked in a procedure: which option some words mean, and where in a message a value stands."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import RootModel

from agent.actions.values import as_said
from agent.answer.vote import Voter
from agent.context import Context
from agent.endpoints import Schema
from agent.llm.models import Models, read_shape, schema_format
from agent.llm.prompt import user
from stores.errors import ModelUnavailable
from stores.text import shorten

INSTRUCTIONS = "You work in customer support, and read customers' messages. Reply in JSON."
CHOOSE = 'We asked: {question}\nThe customer replied: "{text}"\n\nWhich of these does the customer mean?\n{options}'
COPY = """Request: {request}
Customer: "{text}"

Which words of the message give the {name} for the request? Quote them, or write "none"."""
# Given a way out, a small model takes it, and given none, it picks at random. So it votes on each option.
MEANS, SAYS_YES = "Could the reply mean “{label}”?", "Going by the reply, what is the answer to our question?"
GIVES_UP = "Is the customer saying “never mind”, and dropping their request?"
LEAD = 0.5  # in log-odds, over the next best option
UNASKED = 2.0  # the log-odds that words need if they came before the question
UNCLEAR = "They do not say"
MESSAGE_CHARACTERS, MOST_OPTIONS, MOST_VOTES = 700, 30, 8


@dataclass(frozen=True)
class Interpreter:
    models: Models
    voter: Voter | None  # if the model is a small one

    async def choose(
        self, context: Context, question: str, text: str, labels: Sequence[str], *, was_asked: bool = True
    ) -> str | None:
        if self.voter:
            odds = {
                label: await self.voter.on_reply(context, question, text, MEANS.format(label=label)) or 0
                for label in labels[:MOST_VOTES]
            }
            best, *others = sorted(odds, key=odds.__getitem__, reverse=True)
            return (
                best
                if odds[best] > max([0 if was_asked else UNASKED, *(odds[each] + LEAD for each in others)])
                else None
            )
        options = [*labels[:MOST_OPTIONS], UNCLEAR]
        task = CHOOSE.format(
            question=question,
            text=shorten(text, MESSAGE_CHARACTERS),
            options="\n".join(f"- {each}" for each in options),
        )
        chosen = await self._ask(context, task, "answer", {"type": "string", "enum": options})
        return str(chosen) if chosen in labels else None

    async def yes_or_no(
        self, context: Context, question: str, text: str, labels: Sequence[str]
    ) -> str | None:
        if not self.voter:
            return await self.choose(context, question, text, labels)
        odds = await self.voter.on_reply(context, question, text, SAYS_YES)
        return labels[odds < 0] if odds else None

    async def gives_up(self, context: Context, text: str) -> bool:
        return await Voter(self.models).agrees(context, text, GIVES_UP)

    async def copy(self, context: Context, request: str, name: str, text: str) -> str | None:
        """Only words that the customer wrote."""
        task = COPY.format(
            request=request, name=name.replace("_", " "), text=shorten(text, MESSAGE_CHARACTERS)
        )
        copied = await self._ask(context, task, name, {"type": "string"})
        return as_said(copied, [text]) if isinstance(copied, str) and copied.lower() != "none" else None

    async def _ask(self, context: Context, task: str, key: str, answer: Schema) -> Any:
        """None if the model is unavailable. The customer is then asked, and has the buttons."""
        if context.model_errors:
            return None
        shape = {"type": "object", "properties": {key: answer}, "required": [key]}
        messages = [{"role": "system", "content": INSTRUCTIONS}, user(task)]
        try:
            with context.trace.timing("model"):
                reply, _ = await self.models.reply(
                    messages, context.usage, response_format=schema_format("Answer", shape)
                )
            return read_shape(reply, RootModel[dict[str, Any]]).root.get(key)
        except ModelUnavailable as error:
            context.model_errors.append(str(error))
            return None
