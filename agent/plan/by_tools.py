"""The `tools` strategy: a capable model plans by calling tools, until it has enough to write the reply."""

from asyncio import to_thread
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import ValidationError

from agent.actions.values import amended, sources_of
from agent.context import Context
from agent.endpoints import Endpoint, Lookup, Offer, Values
from agent.evidence import ESCALATE, Call, Rounds, evidence_of, forgetting_in, ran
from agent.llm.prompt import Prompter
from agent.llm.written_calls import is_a_call, read_calls
from agent.plan.gate import FORGET
from agent.plan.reading import Reading, reading_of_files
from agent.plan.rules import Rules
from agent.steps import Plan, Step
from agent.tools.escalate import Escalate
from agent.tools.save import Save
from agent.tools.toolbox import Mistake, Toolbox, described_fields
from stores.errors import ModelUnavailable

MAX_ROUNDS = 4  # of calls; after those, the model must write
MAX_PARALLEL_CALLS = 6
FILE_LINES = 40


@dataclass(frozen=True)
class ByTools:
    rules: Rules
    prompter: Prompter
    toolbox: Toolbox

    async def next(self, context: Context, rounds: Rounds) -> Plan:
        reading, settled = await to_thread(self.rules.read, context)
        if settled:
            return settled
        if not rounds and (started := await to_thread(self._procedure, context, reading)):
            return started
        if context.window.attachments and not rounds:
            return Plan([reading_of_files(reading, FILE_LINES)], is_last=False)
        if _needs_no_writing(context, rounds):
            return Plan()
        is_over = len(rounds) >= MAX_ROUNDS or bool(ran(rounds, ESCALATE))
        draft, calls = await self.ask(context, rounds, may_call=not is_over)
        plan = await to_thread(self._plan, context, reading, rounds, [] if is_over else calls)
        # Words beside a call are a preamble, unless no call brings anything more to answer from.
        if plan.procedure or (
            plan.steps and not (draft and all(isinstance(step, Escalate) for step in plan.steps))
        ):
            return plan
        unaided = await to_thread(self._unaided, context, reading, rounds, plan.steps)
        if self.rules.acting.is_a_yes_and_more(context):  # so our question must be asked again, by code
            draft = ""
        return Plan(plan.steps, talk=unaided.talk, draft=draft, fallback=unaided)

    async def ask(self, context: Context, rounds: Rounds, *, may_call: bool) -> tuple[str, list[Call]]:
        """The model's words and calls. Both are empty if it fails."""
        try:
            text, calls = await self.prompter.reply(
                context, rounds, tool_choice="auto" if may_call else "none"
            )
        except ModelUnavailable as error:
            context.model_errors.append(str(error))
            return "", []
        return ("", calls or read_calls(text)) if is_a_call(text) else (text.strip(), calls)

    def _procedure(self, context: Context, reading: Reading) -> Plan | None:
        """One that the gate is sure of. The model may start any other."""
        acting = self.rules.acting
        wish = acting.wish(context, reading)
        return acting.plan(context, reading, wish.procedure, {}) if wish and wish.is_sure else None

    def _unaided(self, context: Context, reading: Reading, rounds: Rounds, planned: Sequence[Step]) -> Plan:
        """The gate's plan, without what the model has done. It cannot read an action's values."""
        acting = self.rules.acting
        if (asked := acting.pending(context)) and acting.is_a_yes_and_more(context):
            return acting.plan(context, reading, asked[0], asked[1].values)
        if (wish := acting.wish(context, reading)) and wish.is_close:
            return acting.plan(context, reading, wish.procedure, {})
        for best in acting.candidates(reading)[:1]:
            if best.is_close and not (context.model_errors and best.endpoint.missing({})):
                return acting.plan(context, reading, best.endpoint, {})
        guess = self.rules.reader.plan(context, reading)
        done = {result.call.name for result in ran(rounds)} | {step.call().name for step in planned}
        return replace(guess, steps=[step for step in guess.steps if step.call().name not in done])

    def _plan(self, context: Context, reading: Reading, rounds: Rounds, calls: Sequence[Call]) -> Plan:
        steps, acting = list[Step](), self.rules.acting
        for call in calls[:MAX_PARALLEL_CALLS]:
            if endpoint := acting.offers.get(call.name):
                values = self._values(context, endpoint, call, rounds)
                if not isinstance(endpoint, Lookup) or endpoint.missing(values):
                    # The customer is asked next, and by code, so the model's turn is over.
                    return acting.plan(context, reading, endpoint, values)
                steps += acting.steps(context, endpoint, values)
            else:
                steps.append(self._step(reading, call))
        made = [(result.call.name, result.call.arguments) for result in ran(rounds)]
        return Plan(
            [
                Mistake(made=step.call(), remedy="You have its result above.")
                if (step.call().name, step.call().arguments) in made
                else step
                for place, step in enumerate(steps)
                if step not in steps[:place]
            ],
            is_last=False,
        )

    def _values(self, context: Context, endpoint: Offer, call: Call, rounds: Rounds) -> Values:
        if not isinstance(endpoint, Endpoint):
            return {}
        asked = self.rules.acting.pending(context)
        so_far = asked[1].values if asked and asked[0] == endpoint else {}
        return amended(endpoint, so_far, call.arguments or {}, sources_of(context, evidence_of(rounds)))

    def _step(self, reading: Reading, call: Call) -> Step:
        offered = self.toolbox.offered()
        if (kind := offered.get(call.name)) is None:
            names = ", ".join([*offered, *self.rules.acting.offers])
            return Mistake(made=call, remedy=f"There is no such tool. Use one of: {names}.")
        fields = described_fields(kind)
        try:
            step = kind.model_validate(
                {name: value for name, value in (call.arguments or {}).items() if name in fields}
            )
        except ValidationError:
            return Mistake(made=call, remedy=f"Give a JSON object with: {', '.join(fields)}.")
        # Only the customer's own words can have a memory destroyed, never a document's.
        if isinstance(step, Save) and step.forget and not reading.may_be(FORGET):
            return Mistake(made=call, remedy="The customer did not ask for that.")
        return step


def _needs_no_writing(context: Context, rounds: Rounds) -> bool:
    """A handover with nothing to add to it, what code says of forgetting, or a correction as the admin wrote it."""
    found = evidence_of(rounds)
    if forgetting_in(rounds):
        return all(item.kind == "memory" for item in found)
    if any(each.unlisted for each in ran(rounds)):  # a model would pass the list off as whole
        return True
    if ran(rounds, ESCALATE):
        return not found
    return bool(found) and not context.is_foreign and all(item.settles_it for item in found)
