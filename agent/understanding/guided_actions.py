"""Actions under `guided`: the gate shortlists, the model chooses in doubt and fills in, and code checks."""

from asyncio import to_thread
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.actions.progress import Pending
from agent.actions.values import held_values, sources_of
from agent.context import Context
from agent.endpoints import Endpoint, Values
from agent.knowledge.find import LIKELY, Finder
from agent.request import TASK, Handoff, LookUp, Note, Question, Recollection, Request, Want, handoff
from agent.understanding.acting import Acting, by_a_person
from agent.understanding.classifying import Reading
from agent.understanding.filling import Filler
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
                return await self.filler.choose(context, [each.endpoint for each in candidates])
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
        self, context: Context, endpoint: Endpoint, sources: Sequence[str] = ()
    ) -> Values | None:
        """None if some are needed, and no model can read them."""
        if not endpoint.properties or await to_thread(self.acting.is_barred, context, endpoint):
            return {}
        if self.filler:
            try:
                proposed = await self.filler.fill(context, endpoint)
                return await to_thread(
                    lambda: held_values(endpoint, proposed, sources or sources_of(context))
                )
            except Unavailable as error:
                context.trace.note(model_error=str(error))
        return None if endpoint.missing({}) else {}

    async def _go_on(
        self, context: Context, reading: Reading, guess: Request, endpoint: Endpoint, pending: Pending
    ) -> Request | None:
        """After our question comes another action, a new value, a yes that is not plain, or none of these."""
        language = await to_thread(self.acting.language, context, guess)
        candidates = await to_thread(self.acting.candidates, reading)
        may_be_another = pending.is_confirming or (candidates and candidates[0].endpoint != endpoint)
        chosen = await self._choose(context, candidates, guess) if may_be_another else None
        if chosen and chosen != endpoint:
            return await self._start(context, reading, chosen, language)
        if not chosen and await to_thread(self._has_moved_on, context, guess):
            return None
        new = await self._values(context, endpoint, [context.text])  # only this message can change a value
        if new is None:
            return Request(by_a_person(context), language)
        values = pending.values | new
        if values == pending.values and not self._still_wants_it(context, guess, candidates, pending):
            is_news = any(map(is_question, sentences(context.text))) and not chosen
            return None if is_news else self.acting.declined(endpoint, pending, language)
        if values == pending.values and pending.is_repeated:
            return Request([handoff(TASK)], language)
        return await to_thread(self.acting.request, context, reading, endpoint, values, language)

    def _has_moved_on(self, context: Context, guess: Request) -> bool:
        """To a person, or to a matter that an article is about."""
        if self.acting.consent.opens_with_yes(context.text):
            return _wants_a_person(guess)
        strengths = (self.finder.strength(question.query) for question in guess.all(Question))
        return _wants_a_person(guess) or any(strength >= LIKELY for strength in strengths)

    def _still_wants_it(
        self, context: Context, guess: Request, candidates: Sequence[Candidate], pending: Pending
    ) -> bool:
        """Of a message that brings no new value."""
        if self.acting.consent.opens_with_yes(context.text) or (candidates and candidates[0].is_sure):
            return True
        return not (pending.is_confirming or guess.talk or is_question(context.text))


def _wants_a_person(guess: Request) -> bool:
    return any(want.reason != TASK for want in guess.all(Handoff))
