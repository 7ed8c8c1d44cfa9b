"""A small model's one job: yes or no, read from a single token. It never words a reply."""

from dataclasses import dataclass

from agent.context import Context
from agent.llm.models import Models
from agent.llm.prompt import user
from stores.errors import ModelUnavailable
from stores.text import shorten

ON_A_PASSAGE = (
    "You judge whether a passage from a help centre answers a customer's message. The passage must say what they want "
    "to know, or how to solve their problem; being on the same subject is not enough. Reply Yes or No."
)
ON_A_MESSAGE = "You sort the messages that customers send to a support team. Reply Yes or No."
MESSAGE_CHARACTERS, PASSAGE_WORDS = 700, 110  # on a CPU, reading them is all of the wait


@dataclass(frozen=True)
class Voter:
    models: Models

    async def on_passage(
        self, context: Context, question: str, earlier: str, title: str, text: str
    ) -> float | None:
        """The log-odds that it answers. None if the model is unavailable."""
        before = f"Earlier: {shorten(earlier, MESSAGE_CHARACTERS // 2)}\n" if earlier else ""
        passage = shorten(" ".join(text.split()[:PASSAGE_WORDS]), PASSAGE_WORDS * 10)
        task = f"Passage: {title}\n{passage}\n\nDoes this passage answer the message?"
        return await self._odds(
            context, ON_A_PASSAGE, f"{before}Message: {shorten(question, MESSAGE_CHARACTERS)}\n\n{task}"
        )

    async def agrees(self, context: Context, message: str, question: str) -> bool:
        task = f"Message: {shorten(message, MESSAGE_CHARACTERS)}\n\n{question}"
        return (await self._odds(context, ON_A_MESSAGE, task) or 0) > 0

    async def _odds(self, context: Context, instructions: str, task: str) -> float | None:
        if context.model_errors:  # the customer has waited for it once already
            return None
        try:
            with context.trace.timing("model"):
                return await self.models.odds_of_yes(
                    [{"role": "system", "content": instructions}, user(task)], context.usage
                )
        except ModelUnavailable as error:
            context.model_errors.append(str(error))
            return None
