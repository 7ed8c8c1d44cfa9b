"""One of the profile's actions. It is asked for here, and done only once the customer has confirmed it."""

from asyncio import to_thread
from dataclasses import dataclass

from pydantic import Field

from agent.actions.perform import Performer, as_result, handoff_for, may_act
from agent.context import Context
from agent.endpoints import Values
from agent.evidence import Call, Note, Result
from agent.handoff.reasons import Reason
from agent.procedures.runs import Run
from agent.steps import Step
from agent.tools.escalate import Escalate, Escalator


class Act(Step):
    may_be_unavailable = False  # a customer must not hear of a miss when it may have been done
    name: str
    values: Values = Field(default_factory=dict)  # only those that the customer or a look-up gave
    words: dict[str, str] = Field(default_factory=dict)  # for some of those, such as an option's label
    consent: bool | None = None  # a plain yes or no to our question, which only code reads

    def call(self) -> Call:
        return Call(self.name, self.values)


@dataclass(frozen=True)
class Actor:
    performer: Performer
    escalate: Escalator

    async def __call__(self, context: Context, step: Act, run: Run | None = None) -> list[Result]:
        """`run` is the procedure that it is a step of."""
        if not may_act(context):
            return [await self.escalate(context, Escalate(reason=Reason.TASK), run)]
        record = await self.performer.run(context, step.name, step.values, step.words, step.consent)
        if isinstance(record, Result):
            return [record]
        if not (needed := handoff_for(record)):
            return [as_result(record)]
        ticket = await to_thread(self.escalate.tickets.open, context.turn, *needed, run)
        await to_thread(self.performer.ledger.link, record, ticket.id)
        handover = Escalate(reason=needed[0], summary=needed[1]).call()
        return [as_result(record), Result(handover, note=Note.HANDED_OVER, succeeded=True)]
