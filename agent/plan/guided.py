"""The `guided` strategy plans once. The gate reads the message, and a small model settles what it cannot."""

from asyncio import to_thread
from dataclasses import dataclass, replace
from textwrap import wrap

from agent.answer.translate import Translator
from agent.answer.vote import MESSAGE_CHARACTERS, Voter
from agent.context import Context
from agent.evidence import Rounds
from agent.language.letters import body_of
from agent.plan.gate import QUESTION, TASK
from agent.plan.guided_actions import GuidedActions
from agent.plan.reading import FOR_A_PERSON, Reading
from agent.plan.rules import Rules
from agent.plan.wishes import is_wished
from agent.steps import Plan
from agent.tools.escalate import for_a_topic

LONGEST_TRANSLATED = 600  # characters
MOST_PARTS = 4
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
        if translation := None if settled else await self._translation(context):
            reading, settled = await to_thread(self.rules.read, context, translation)
        if settled:
            return settled
        is_unread = not translation and await to_thread(
            self.rules.reader.gate.topics.may_miss, context.language
        )
        if is_unread and (topic := await self._topic_by_vote(context)):
            return Plan([for_a_topic(topic)])
        wish = await to_thread(self.rules.acting.wish, context, reading)
        if wish and await is_wished(context, reading, wish, self.voter):
            return await to_thread(self.rules.acting.plan, context, reading, wish.procedure, {})
        reading = await self._without_doubt(context, reading)
        plan = await to_thread(self.rules.reader.plan, context, reading)
        plan = replace(plan, needs_an_answer=plan.needs_an_answer or (is_unread and not self.voter))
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

    async def _topic_by_vote(self, context: Context) -> str | None:
        """For a foreign message that is too long to translate."""
        if not self.voter or len(context.text) <= LONGEST_TRANSLATED:
            return None
        for part in wrap(context.text, MESSAGE_CHARACTERS)[:MOST_PARTS]:
            for name, examples in self.rules.reader.profile.always_to_a_person.items():
                question = f"Does the customer report {name}, as in “{examples[0]}”?"
                if await self.voter.agrees(context, part, question):
                    return name
        return None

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
