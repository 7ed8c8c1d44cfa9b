"""What is planned alike under every strategy, and by code alone."""

from dataclasses import dataclass

from agent.context import Context
from agent.plan.acting import Acting
from agent.plan.choosing import chosen
from agent.plan.reading import Reader, Reading
from agent.steps import Plan
from agent.tools.save import Save


@dataclass(frozen=True)
class Rules:
    reader: Reader
    acting: Acting

    def read(self, context: Context, translation: str = "") -> tuple[Reading, Plan | None]:
        """With the plan, if the message takes a choice, must go to a person, is a plain yes or no, or is corrected."""
        with context.trace.timing("gate"):
            reading = (
                self.reader.read(translation)
                if translation
                else self.reader.read(context.text, context.turn.messages)
            )
            context.trace.note(intents=reading.names)
            if not context.turn.handoff_reason and (
                plan := chosen(context, self.reader.profile, self.acting.consent)
            ):
                return reading, plan
            if handoff := self.reader.binding_handoff(context, reading):
                return reading, Plan([handoff])
            if answer := self._answer_about_forgetting(context) or self.acting.plain_answer(context):
                return reading, answer
            return reading, None if self.acting.pending(context) else self.reader.corrected(context, reading)

    def _answer_about_forgetting(self, context: Context) -> Plan | None:
        if not (memory_id := context.window.asked_to_forget()):
            return None
        if (agrees := self.acting.consent.read(context.turn.text, ["forget", "delete"])) is None:
            return None
        return (
            Plan([Save(memory=context.text, forget=True, confirmed=memory_id)])
            if agrees
            else Plan(talk="kept")
        )
