"""Actions under `guided`: the gate shortlists, the model chooses in doubt and fills in, and code checks."""

from asyncio import to_thread
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.actions.progress import Pending
from agent.actions.values import amended, held_values, sources_of
from agent.context import Context
from agent.endpoints import Action, Endpoint, Lookup, Values
from agent.knowledge.find import LIKELY, Finder
from agent.language.claims import read_claim
from agent.request import TASK, Handoff, LookUp, Note, Question, Recollection, Request, Want
from agent.understanding.acting import Acting, by_a_person
from agent.understanding.classifying import Reading
from agent.understanding.filling import OTHER_REQUEST, Filler
from agent.understanding.shortlist import Candidate
from stores.errors import Unavailable
from stores.text import is_question, sentences


@dataclass(frozen=True)
class GuidedActions:
    acting: Acting
    finder: Finder
    filler: Filler | None  # None without a model that can read a message

    async def read(self, context: Context, reading: Reading, guess: Request) -> Request | None:
        """None if the message is an ordinary one."""
        if not self.acting.endpoints or self.acting.classifying.binding_handoff(context, reading):
            return None
        if answer := await to_thread(self.acting.plain_answer, context, guess):
            return answer
        if asked := self.acting.pending(context):
            return await self._go_on(context, reading, guess, *asked)
        action = await self._choose(context, await to_thread(self.acting.candidates, reading), guess)
        return await self._start(context, reading, action, guess.language) if action else None

    async def read_translated(self, context: Context, request: Request) -> Request | None:
        """A message in another language is like the examples only once the model has put it into theirs."""
        text = " ".join(question.query for question in request.all(Question))
        if not (text and self.acting.endpoints) or await to_thread(self.finder.speaks, request.language):
            return None
        shortlist, is_an_order = self.acting.classifying.gate.shortlist, bool(request.all(Handoff))
        candidates = await to_thread(shortlist.candidates, text, is_an_order=is_an_order)
        action = await self._choose(context, candidates, request)
        return await self._start(context, None, action, request.language) if action else None

    async def with_values(self, context: Context, request: Request) -> Request:
        """The request, with its look-ups' parameters filled in."""
        wants: list[Want] = []
        for want in request.wants:
            if not isinstance(want, LookUp):
                wants.append(want)
                continue
            lookup = self.acting.endpoints[want.call().name]
            values = await self._values(context, lookup)
            wants += by_a_person(context) if values is None else self.acting.wants(context, lookup, values)
        return replace(request, wants=wants)

    async def _choose(
        self, context: Context, candidates: Sequence[Candidate], guess: Request
    ) -> Endpoint | None:
        if not candidates or candidates[0].is_sure:
            return candidates[0].endpoint if candidates else None
        is_only_personal = guess.wants and all(isinstance(want, Note | Recollection) for want in guess.wants)
        if _wants_a_person(guess) or (is_only_personal and not candidates[0].is_close):  # "I moved to York"
            return None
        if self.filler:
            try:
                return await _chosen_by(self.filler, context, [each.endpoint for each in candidates])
            except Unavailable as error:
                context.trace.note(model_error=str(error))
        return candidates[0].endpoint if candidates[0].is_close else None

    async def _start(
        self, context: Context, reading: Reading | None, action: Endpoint, language: str
    ) -> Request:
        if (values := await self._values(context, action)) is None:
            return Request(by_a_person(context), language)
        return await to_thread(self.acting.request, context, reading, action, values, language)

    async def _values(
        self, context: Context, endpoint: Endpoint, so_far: Values | None = None
    ) -> Values | None:
        """None if some are needed, and no model can read them. Only the newest message changes those so far."""
        if not endpoint.properties or await to_thread(self.acting.is_barred, context, endpoint):
            return {}
        if self.filler:
            try:
                proposed = await self.filler.fill(context, endpoint)
                sources = await to_thread(sources_of, context) if so_far is None else [context.text]
                return await to_thread(amended, endpoint, so_far or {}, proposed, sources)
            except Unavailable as error:
                context.trace.note(model_error=str(error))
        return None if endpoint.missing({}) else so_far or {}

    async def _go_on(
        self, context: Context, reading: Reading, guess: Request, endpoint: Endpoint, pending: Pending
    ) -> Request | None:
        """After our question comes another action, a new value, a yes that is not plain, or none of these."""
        text, language = context.text, await to_thread(self.acting.language, context, guess)
        asks = any(map(is_question, sentences(text)))
        candidates = [  # "order 4471" is like a look-up's examples, but here it is an answer
            each
            for each in await to_thread(self.acting.candidates, reading)
            if asks or isinstance(each.endpoint, Action)
        ]
        may_be_another = pending.is_confirming or any(each.is_close for each in candidates)
        chosen = await self._choose(context, candidates, guess) if may_be_another else None
        if chosen and chosen != endpoint:
            return await self._start(context, reading, chosen, language)
        insists = self.acting.consent.opens_with_yes(text) or bool(candidates and candidates[0].is_sure)
        is_about_it = insists or chosen is not None
        if _wants_a_person(guess) or (asks and not is_about_it and not read_claim(text).has_exact_parts):
            return None
        if (values := await self._values(context, endpoint, pending.values)) is None:
            return Request(by_a_person(context), language)
        if values == pending.values and not insists:
            if not is_about_it and (asks or await to_thread(self._has_an_article, context, guess)):
                return None
            if pending.is_confirming or guess.talk:
                return self.acting.declined(endpoint, pending, language)
        return await to_thread(self.acting.request, context, reading, endpoint, values, language)

    def _has_an_article(self, context: Context, guess: Request) -> bool:
        return any(
            self.finder.strength(context, question.query) >= LIKELY for question in guess.all(Question)
        )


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


def _wants_a_person(guess: Request) -> bool:
    return any(want.reason != TASK for want in guess.all(Handoff))
