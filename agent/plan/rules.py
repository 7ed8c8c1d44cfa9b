"""What is planned alike under every strategy, and by code alone."""

from dataclasses import dataclass

from agent.context import Context
from agent.plan.acting import Acting
from agent.plan.choosing import chosen
from agent.plan.reading import Reader, Reading
from agent.steps import Plan


@dataclass(frozen=True)
class Rules:
    reader: Reader
    acting: Acting

    def read(self, context: Context, translation: str = "") -> tuple[Reading, Plan | None]:
        """With the plan, if the message takes a choice, must go to a person, is a plain yes or no, or is corrected."""
        with context.trace.timing("gate"):
            reading = self.reader.read(translation or context.text)
            context.trace.note(intents=reading.names)
            if not context.turn.handoff_reason and (
                plan := chosen(context, self.reader.profile, self.acting.consent)
            ):
                return reading, plan
            if handoff := self.reader.binding_handoff(context, reading):
                return reading, Plan([handoff])
            if answer := self.acting.plain_answer(context):
                return reading, answer
            return reading, None if self.acting.pending(context) else self.reader.corrected(reading)
