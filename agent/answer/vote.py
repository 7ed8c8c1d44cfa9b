"""A small model's one job: yes or no, read from a single token. It never words a reply."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.context import Context
from agent.llm.models import Models
from agent.llm.prompt import user
from stores.errors import ModelUnavailable
from stores.text import shorten

# Told that being on the subject is not enough, a 3B model says no to nine in ten of the right passages.
INSTRUCTIONS = "You work in customer support. Reply Yes or No."
MESSAGE_CHARACTERS, PASSAGE_WORDS = 700, 110  # on a CPU, reading them is all of the wait
MOST_EXAMPLES = 4


@dataclass(frozen=True)
class Voter:
    models: Models

    async def on_passage(
        self, context: Context, question: str, earlier: str, title: str, text: str
    ) -> float | None:
        """The log-odds that it answers. None if the model is unavailable."""
        before = f"Earlier: {shorten(earlier, MESSAGE_CHARACTERS // 2)}\n" if earlier else ""
        passage = shorten(" ".join(text.split()[:PASSAGE_WORDS]), PASSAGE_WORDS * 10)
        task = f"Reply: {title}\n{passage}\n\nIs this reply relevant and helpful to what the customer asked?"
        return await self._odds(
            context, f"{before}Customer: {shorten(question, MESSAGE_CHARACTERS)}\n\n{task}"
        )

    async def on_request(
        self, context: Context, message: str, description: str, examples: Sequence[str]
    ) -> float | None:
        """The log-odds that it asks for this. Without examples, any question on the subject gets a yes."""
        rows = "\n".join(f"- {each}" for each in examples[:MOST_EXAMPLES])
        new = f"New message: {shorten(message, MESSAGE_CHARACTERS)}"
        task = f"These messages all mean “{description}”\n{rows}\n\n{new}"
        return await self._odds(context, f"{task}\n\nIs the new message the same kind of request?")

    async def on_reply(self, context: Context, asked: str, reply: str, question: str) -> float | None:
        """The log-odds of a yes to a question about the customer's reply."""
        said = f'We asked: {asked}\nThe customer replied: "{shorten(reply, MESSAGE_CHARACTERS)}"'
        return await self._odds(context, f"{said}\n\n{question}")

    async def agrees(self, context: Context, message: str, question: str) -> bool:
        task = f"Customer: {shorten(message, MESSAGE_CHARACTERS)}\n\n{question}"
        return (await self._odds(context, task) or 0) > 0

    async def _odds(self, context: Context, task: str) -> float | None:
        if context.model_errors:  # the customer has waited for it once already
            return None
        try:
            with context.trace.timing("model"):
                return await self.models.odds_of_yes(
                    [{"role": "system", "content": INSTRUCTIONS}, user(task)], context.usage
                )
        except ModelUnavailable as error:
            context.model_errors.append(str(error))
            return None
