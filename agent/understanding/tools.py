"""The `tools` strategy: the model says what the customer wants by calling tools."""

from asyncio import to_thread
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from pydantic import ValidationError

from agent.actions.values import amended, sources_of
from agent.context import Context
from agent.endpoints import Action, Endpoint, Values
from agent.evidence import Call, Evidence, Step
from agent.gathered import Gathered
from agent.llm.prompt import Prompter, user
from agent.llm.written_calls import is_a_call, read_calls
from agent.profile import Profile
from agent.request import Handoff, Note, Question, Recollection, Request, Want
from agent.understanding.acting import Acting
from agent.understanding.classifying import Classifying, Reading
from agent.understanding.guided import SECONDED
from agent.writing.draft import Tally
from agent.writing.writers import MAX_ROUNDS
from stores.errors import Unavailable

MAX_PARALLEL_CALLS = 6
TOOLS: dict[str, type[Want]] = {kind.tool: kind for kind in (Question, Recollection, Note, Handoff)}


def tool_schemas(profile: Profile) -> list[dict[str, Any]]:
    """The operator's have no required parameter: a model would rather invent one than leave it out."""
    described = [(name, kind.__doc__, _parameters(kind.model_json_schema())) for name, kind in TOOLS.items()]
    described += [
        (each.tool, each.description, {"type": "object", "properties": each.properties, "required": []})
        for each in (*profile.lookups, *profile.actions)
    ]
    return [
        {"type": "function", "function": {"name": name, "description": text, "parameters": parameters}}
        for name, text, parameters in described
    ]


def _parameters(schema: dict[str, Any]) -> dict[str, Any]:
    properties = {
        name: {"type": field["type"], "description": field["description"]}
        for name, field in schema.get("properties", {}).items()
    }
    return {"type": "object", "properties": properties, "required": schema.get("required", [])}


@dataclass(frozen=True)
class ByTools:
    classifying: Classifying
    prompter: Prompter
    acting: Acting

    async def understand(self, context: Context) -> Request:
        with context.trace.timing("gate"):
            reading, guess = await to_thread(self.classifying.understand, context)
        if self.classifying.binding_handoff(context, reading):
            return guess
        if answer := await to_thread(self.acting.plain_answer, context, guess):
            return answer
        try:
            with context.trace.timing("understand"):
                last = [user(self.prompter.question(context))]
                pieces = [piece async for piece in self.prompter.stream(context, last, tool_choice="auto")]
        except Unavailable as error:
            context.trace.note(model_error=str(error))
            unaided = await to_thread(self._unaided, context, reading, guess, may_ask=False)
            return replace(unaided, model_failed=True)
        text = "".join(piece for piece in pieces if isinstance(piece, str))
        calls = [piece for piece in pieces if isinstance(piece, Call)] or (
            is_a_call(text) and read_calls(text)
        )
        if calls:
            return await to_thread(self._request, context, guess, calls, reading=reading)
        guess = await to_thread(self._unaided, context, reading, guess, may_ask=True)
        if self._is_a_yes_and_more(context):
            return guess
        return replace(guess, wants=[], talk="", reply=text, fallback=guess)

    async def reconsider(self, context: Context, gathered: Gathered, tally: Tally) -> Request | None:
        """The model's next calls. If it has ended with nothing to send, the gate makes up for it."""
        guess, last = gathered.request.fallback, tally.attempts[-1] if tally.attempts else None
        if guess is None or last is None or gathered.is_handed_over:
            return None
        made = [(step.call.name, step.call.arguments) for step in gathered.steps()]
        if last.calls and len(gathered.rounds) < MAX_ROUNDS - 1:
            request = await to_thread(self._request, context, guess, last.calls, gathered.personal())
            return replace(
                request,
                wants=[
                    want for want in request.wants if (want.call().name, want.call().arguments) not in made
                ],
            )
        if tally.answered or tally.quoted or (last.has_no_answer and made):
            return None
        tally.missed.clear()
        undone = [
            want for want in guess.wants if last.calls or want.call().name not in {name for name, _ in made}
        ]
        return replace(guess, wants=undone, talk="" if made else guess.talk)

    def _unaided(self, context: Context, reading: Reading, guess: Request, *, may_ask: bool) -> Request:
        """The gate's reading, with any action that it is fairly sure of. It cannot read values."""
        if (asked := self.acting.pending(context)) and self._is_a_yes_and_more(context):
            return self.acting.request(context, reading, asked[0], asked[1].values, guess.language)
        for best in self.acting.candidates(reading)[:1]:
            if best.is_close and (may_ask or not best.endpoint.missing({})):
                return self.acting.request(context, reading, best.endpoint, {}, guess.language)
        return guess

    def _is_a_yes_and_more(self, context: Context) -> bool:
        return bool(self.acting.pending(context)) and self.acting.consent.opens_with_yes(context.text)

    def _request(
        self,
        context: Context,
        guess: Request,
        calls: Sequence[Call],
        found: Sequence[Evidence] = (),
        reading: Reading | None = None,
    ) -> Request:
        """A mistake in a call becomes its result, for the model to mend."""
        wants, mistakes = list[Want](), []
        for call in calls[:MAX_PARALLEL_CALLS]:
            if endpoint := self.acting.endpoints.get(call.name):
                values = self._values(context, endpoint, call, found)
                if isinstance(endpoint, Action) or endpoint.missing(values):
                    # The customer is asked next, and by code, so the model's turn is over.
                    language = (
                        self.acting.language(context, guess)
                        if self.acting.pending(context)
                        else guess.language
                    )
                    return self.acting.request(context, reading, endpoint, values, language)
                wants += self.acting.wants(context, endpoint, values)
            elif isinstance(read := self._want(context, call), Want):
                wants.append(read)
            else:
                mistakes.append(Step(call, note=read, ran=False))
        distinct = [want for place, want in enumerate(wants) if want not in wants[:place]]
        return Request(distinct, guess.language, mistakes=mistakes, fallback=guess)

    def _values(self, context: Context, endpoint: Endpoint, call: Call, found: Sequence[Evidence]) -> Values:
        asked = self.acting.pending(context)
        so_far = asked[1].values if asked and asked[0] == endpoint else {}
        return amended(endpoint, so_far, call.arguments or {}, sources_of(context, found))

    def _want(self, context: Context, call: Call) -> Want | str:
        if call.name not in TOOLS:
            return f"There is no such tool. Use one of: {', '.join([*TOOLS, *self.acting.endpoints])}."
        try:
            want = TOOLS[call.name].model_validate(call.arguments)
        except ValidationError:
            return f"Give a JSON object with: {', '.join(TOOLS[call.name].model_fields)}."
        if isinstance(
            want, Note
        ):  # only the customer's own words can have a memory destroyed, never a document's
            intent = self.classifying.gate.intent(context.text)
            forget = intent.name == "forget" or (want.forget and intent.scores["forget"] >= SECONDED)
            if want.forget and not forget:
                return "The customer did not ask for that."
            return Note(memory=want.memory, forget=forget)
        return want
