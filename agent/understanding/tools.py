"""The `tools` strategy: the model says what the customer wants by calling tools."""

from asyncio import to_thread
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from pydantic import ValidationError

from agent.context import Context
from agent.evidence import LOOK_UP, Call, Step
from agent.gathered import Gathered
from agent.llm.prompt import Prompter, user
from agent.llm.written_calls import is_a_call, read_calls
from agent.profile import Profile
from agent.request import Handoff, LookUp, Note, Question, Recollection, Request, Want
from agent.understanding.classifying import Classifying
from agent.understanding.guided import SECONDED
from agent.writing.draft import Tally
from agent.writing.writers import MAX_ROUNDS
from stores.errors import Unavailable

MAX_PARALLEL_CALLS = 6
TOOLS: dict[str, type[Want]] = {kind.tool: kind for kind in (Question, Recollection, Note, Handoff)}


def tool_schemas(profile: Profile) -> list[dict[str, Any]]:
    described = [(name, kind.__doc__, kind.model_json_schema()) for name, kind in TOOLS.items()]
    described += [(LOOK_UP + lookup.name, lookup.description, {}) for lookup in profile.lookups]
    return [
        {
            "type": "function",
            "function": {"name": name, "description": text, "parameters": _parameters(schema)},
        }
        for name, text, schema in described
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

    async def understand(self, context: Context) -> Request:
        with context.trace.timing("gate"):
            reading, guess = await to_thread(self.classifying.understand, context)
        if self.classifying.binding_handoff(context, reading):
            return guess
        try:
            with context.trace.timing("understand"):
                last = [user(self.prompter.question(context))]
                pieces = [piece async for piece in self.prompter.stream(context, last, tool_choice="auto")]
        except Unavailable as error:
            context.trace.note(model_error=str(error))
            return replace(guess, model_failed=True)
        text = "".join(piece for piece in pieces if isinstance(piece, str))
        calls = [piece for piece in pieces if isinstance(piece, Call)] or (
            is_a_call(text) and read_calls(text)
        )
        if calls:
            return await to_thread(self._request, context, guess, calls)
        return replace(guess, wants=[], talk="", reply=text, fallback=guess)

    async def reconsider(self, context: Context, gathered: Gathered, tally: Tally) -> Request | None:
        """The model's next calls. If it has ended with nothing to send, the gate makes up for it."""
        guess, last = gathered.request.fallback, tally.attempts[-1] if tally.attempts else None
        if guess is None or last is None or gathered.is_handed_over:
            return None
        made = [(step.call.name, step.call.arguments) for step in gathered.steps()]
        if last.calls and len(gathered.rounds) < MAX_ROUNDS - 1:
            request = await to_thread(self._request, context, guess, last.calls)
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

    def _request(self, context: Context, guess: Request, calls: Sequence[Call]) -> Request:
        """A mistake in a call becomes its result, for the model to mend."""
        wants, mistakes = [], []
        for call in calls[:MAX_PARALLEL_CALLS]:
            read = self._want(context, call)
            if isinstance(read, Want):
                wants.append(read)
            else:
                mistakes.append(Step(call, note=read, ran=False))
        return Request(list(dict.fromkeys(wants)), guess.language, mistakes=mistakes, fallback=guess)

    def _want(self, context: Context, call: Call) -> Want | str:
        lookups = {LOOK_UP + lookup.name: lookup.name for lookup in self.classifying.profile.lookups}
        if call.name in lookups:
            return LookUp(name=lookups[call.name])
        if call.name not in TOOLS:
            return f"There is no such tool. Use one of: {', '.join([*TOOLS, *lookups])}."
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
