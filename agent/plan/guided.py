"""The `guided` strategy plans once. The gate reads the message, and a small model settles what it cannot."""

from asyncio import to_thread
from dataclasses import dataclass

from agent.answer.translate import Translator
from agent.answer.vote import Voter
from agent.context import Context
from agent.evidence import Rounds
from agent.language.letters import body_of
from agent.plan.gate import QUESTION, TASK
from agent.plan.guided_actions import GuidedActions
from agent.plan.reading import FOR_A_PERSON, Reading
from agent.plan.rules import Rules
from agent.steps import Plan

LONGEST_TRANSLATED = 600  # characters
DOUBTS = {
    "security": "Does the customer say that someone else has got into their account?",
    "dispute": "Does the customer say that they were wrongly charged?",
    TASK: "Is this an order to our staff to change something for the customer, rather than a question?",
}


@dataclass(frozen=True)
class Guided:
    rules: Rules
    actions: GuidedActions
    translator: Translator | None  # both are None without a model
    voter: Voter | None

    async def next(self, context: Context, rounds: Rounds) -> Plan:
        reading, settled = await to_thread(self.rules.read, context)
        if not settled and (translation := await self._translation(context)):
            reading, settled = await to_thread(self.rules.read, context, translation)
        if settled:
            return settled
        reading = await self._without_doubt(context, reading)
        plan = await to_thread(self.rules.reader.plan, context, reading)
        return await self.actions.read(context, reading, plan) or await self.actions.with_values(
            context, plan
        )

    async def _translation(self, context: Context) -> str | None:
        """For the gate and the search. An answer to our own question is left as it is, since it may be a value."""
        if not (self.translator and context.is_foreign) or self.rules.acting.pending(context):
            return None
        if len(context.text) > LONGEST_TRANSLATED:
            return None
        in_one_row = " ".join(body_of(context.text).split())
        return await self.translator.translate(context, in_one_row, context.documents_language)

    async def _without_doubt(self, context: Context, reading: Reading) -> Reading:
        """The model is asked only about what the gate finds possible, so it can never hand over by itself."""
        if (
            not self.voter
            or not {TASK, *FOR_A_PERSON}.isdisjoint(reading.names)
            or QUESTION not in reading.names
        ):
            return reading
        label = next(filter(reading.may_be, DOUBTS), None)
        is_so = label and await self.voter.agrees(context, reading.text, DOUBTS[label])
        return reading.settled_as(label) if label and is_so else reading
