"""Actions under `guided`: the gate shortlists, the model chooses in doubt and fills in, and code checks."""

from asyncio import to_thread
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.actions.progress import Pending
from agent.actions.values import amended, by_pattern, completed, held_values, is_valid, sources_of
from agent.context import Context
from agent.endpoints import Action, Endpoint, Lookup, Values, fitted
from agent.handoff.reasons import Reason
from agent.knowledge.asks import Ask
from agent.knowledge.search import SURE, Knowledge
from agent.language.claims import read_claim
from agent.plan.acting import Acting, by_a_person
from agent.plan.filling import OTHER_REQUEST, Filler
from agent.plan.reading import Reading
from agent.plan.shortlist import Candidate
from agent.steps import Plan, Step
from agent.tools.escalate import Escalate
from agent.tools.look_up import LookUp
from agent.tools.recall import Recollect
from agent.tools.save import Save
from agent.tools.search import Search
from stores.errors import Unavailable
from stores.text import is_question, sentences


@dataclass(frozen=True)
class GuidedActions:
    acting: Acting
    knowledge: Knowledge
    filler: Filler | None  # None without a model

    async def read(self, context: Context, reading: Reading, guess: Plan) -> Plan | None:
        """None if the message is an ordinary one."""
        if not self.acting.offers:
            return None
        if asked := self.acting.pending(context):
            return await self._go_on(context, reading, guess, *asked)
        action = await self._choose(context, await to_thread(self.acting.candidates, reading), guess)
        return await self._start(context, reading, action) if action else None

    async def with_values(self, context: Context, plan: Plan) -> Plan:
        """The plan, with its look-ups' parameters filled in."""
        steps: list[Step] = []
        for step in plan.steps:
            if not isinstance(step, LookUp):
                steps.append(step)
                continue
            [lookup] = [each for each in self.acting.profile.lookups if each.name == step.name]
            values = await self._values(context, lookup)
            steps += by_a_person(context) if values is None else self.acting.steps(context, lookup, values)
        return replace(plan, steps=steps)

    async def _choose(
        self, context: Context, candidates: Sequence[Candidate], guess: Plan
    ) -> Endpoint | None:
        if not candidates or candidates[0].is_sure:
            return candidates[0].endpoint if candidates else None
        is_only_personal = guess.steps and all(isinstance(step, Save | Recollect) for step in guess.steps)
        if _wants_a_person(guess) or (is_only_personal and not candidates[0].is_close):  # "I moved to York"
            return None
        if self.filler:
            try:
                return await _chosen_by(self.filler, context, [each.endpoint for each in candidates])
            except Unavailable as error:
                context.model_errors.append(str(error))
        return candidates[0].endpoint if candidates[0].is_close else None

    async def _start(self, context: Context, reading: Reading, action: Endpoint) -> Plan:
        if (values := await self._values(context, action)) is None:
            return Plan(by_a_person(context))
        return await to_thread(self.acting.plan, context, reading, action, values)

    async def _values(
        self, context: Context, endpoint: Endpoint, so_far: Values | None = None
    ) -> Values | None:
        """None if some are needed, and neither a model nor a pattern can read them. Only the newest message changes those so far."""
        if not endpoint.properties or await to_thread(self.acting.is_barred, context, endpoint):
            return {}
        if self.filler:
            try:
                proposed = await self.filler.fill(context, endpoint)
                sources = await to_thread(sources_of, context) if so_far is None else [context.text]
                values = await to_thread(amended, endpoint, so_far or {}, proposed, sources)
                return await to_thread(completed, endpoint, values, context.text)
            except Unavailable as error:
                context.model_errors.append(str(error))
        if (found := await to_thread(by_pattern, endpoint, context.text)) is None:
            return None
        proposed = {name: fitted(endpoint.properties[name], value) for name, value in found.items()}
        return (so_far or {}) | {
            name: each for name, each in proposed.items() if is_valid(endpoint.properties[name], each)
        }

    async def _go_on(
        self, context: Context, reading: Reading, guess: Plan, endpoint: Endpoint, pending: Pending
    ) -> Plan | None:
        """After our question comes another action, a new value, a yes that is not plain, or none of these."""
        text = context.text
        asks = any(map(is_question, sentences(text)))
        candidates = [  # "order 4471" is like a look-up's examples, but here it is an answer
            each
            for each in await to_thread(self.acting.candidates, reading)
            if asks or isinstance(each.endpoint, Action)
        ]
        may_be_another = pending.is_confirming or any(each.is_close for each in candidates)
        chosen = await self._choose(context, candidates, guess) if may_be_another else None
        if chosen and chosen != endpoint:
            return await self._start(context, reading, chosen)
        insists = self.acting.consent.opens_with_yes(text) or bool(candidates and candidates[0].is_sure)
        is_about_it = insists or chosen is not None
        if _wants_a_person(guess) or (asks and not is_about_it and not read_claim(text).has_exact_parts):
            return None
        if (values := await self._values(context, endpoint, pending.values)) is None:
            return Plan(by_a_person(context))
        if values == pending.values and not insists:
            if not is_about_it and (asks or await to_thread(self._has_an_article, context, guess)):
                return None
            if pending.is_confirming or guess.talk:
                return self.acting.declined(endpoint, pending)
        return await to_thread(self.acting.plan, context, reading, endpoint, values)

    def _has_an_article(self, context: Context, guess: Plan) -> bool:
        knowledge = self.knowledge.seen_by(context.viewer)
        best = (place for step in guess.all(Search) for place in knowledge.find(Ask(step.query), 1))
        return any(place.score >= SURE for place in best)


async def _chosen_by(filler: Filler, context: Context, endpoints: Sequence[Endpoint]) -> Endpoint | None:
    """A small model often misses which action is meant. Several values that all fit one then tell it."""
    wish = await filler.choose(context, endpoints)
    chosen = next((each for each in endpoints if each.tool == wish), None)
    is_in_doubt = wish == OTHER_REQUEST or (isinstance(chosen, Lookup) and not is_question(context.text))
    fullest = next((each for each in endpoints if len(each.missing({})) > 1), None)
    if is_in_doubt and fullest and read_claim(context.text).has_exact_parts:
        proposed = await filler.fill(context, fullest)
        values = await to_thread(lambda: held_values(fullest, proposed, sources_of(context)))
        return chosen if fullest.missing(values) else fullest
    return chosen


def _wants_a_person(guess: Plan) -> bool:
    return any(step.reason != Reason.TASK for step in guess.all(Escalate))
