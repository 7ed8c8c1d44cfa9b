"""One turn: understand, find, act, write, verify."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass, replace

from agent.actions.act import Actions
from agent.context import Context
from agent.events import Outcome, Sources
from agent.gathered import Gathered
from agent.grounding.verify import Verifier
from agent.improving.verbatim import corrected
from agent.knowledge.find import ENOUGH, Findings
from agent.request import NO_ANSWER, Request, handoff
from agent.strategy import Strategy
from agent.writing.draft import Attempt, Brief, Tally
from agent.writing.endings import Ending
from agent.writing.words import Words


@dataclass(frozen=True)
class Finished:
    gathered: Gathered
    ending: Ending
    tally: Tally

    @property
    def model_failed(self) -> bool:
        return any(each.request.model_failed for each in self.gathered.rounds) or self.tally.failed


@dataclass(frozen=True)
class Stages:
    strategy: Strategy
    actions: Actions
    verifier: Verifier
    escalate_at_once: bool

    async def run(self, context: Context) -> AsyncGenerator[Gathered | Sources | Words | Finished]:
        strategy, gathered, tally = self.strategy, Gathered(), Tally()
        request: Request | None = await strategy.understanding.understand(context)
        while request:  # only under `tools` does this run more than once
            findings = await strategy.finder.find(context, request)
            done = await self.actions.act(context, request)
            gathered = gathered.plus(request, findings, done)
            yield gathered
            yield Sources(findings.titles)
            for brief in strategy.briefs(context, gathered):
                async with aclosing(self._answer(context, gathered, brief, tally)) as answer:
                    async for words in answer:
                        yield words
            request = await strategy.understanding.reconsider(context, gathered, tally)

        ending = await strategy.endings.close(context, gathered, tally)
        if ending.outcome == Outcome.ABSTAINED and self._is_one_miss_too_many(context, gathered):
            request = Request([handoff(NO_ANSWER)], gathered.request.language)
            done = await self.actions.act(context, request)
            gathered = gathered.plus(request, Findings(gathered.language), done)
            yield gathered
            handed_over = await strategy.endings.close(context, gathered, tally)
            ending = replace(handed_over, lacks_an_article=ending.lacks_an_article)
        yield Words(ending.text, opens_a_paragraph=True)
        yield Finished(gathered, ending, tally)

    async def _answer(
        self, context: Context, gathered: Gathered, brief: Brief, tally: Tally
    ) -> AsyncGenerator[Words]:
        """One question: a draft, one rewrite if nothing of it could be sent, and else a quotation."""
        writer, attempt, sent = self.strategy.writer, Attempt(), list[Words]()
        translator = self.strategy.translator if gathered.request.language != gathered.language else None
        if correction := corrected(gathered, brief):
            tally.attempts.append(Attempt(is_answer=True))
            language = gathered.request.language
            yield await translator.words(context, [correction], language) if translator else correction
            return
        for _ in ("draft", "rewrite"):
            if writer is None or not (draft := writer.write(context, gathered, brief, attempt.rejected)):
                break
            async with aclosing(self.verifier.verify(context, brief, draft)) as verified:
                async for piece in verified:
                    if isinstance(piece, Attempt):
                        attempt = piece
                    else:
                        sent.append(replace(piece, opens_a_paragraph=not sent))
                        if not translator:
                            yield sent[-1]
            if not attempt.deserves_a_rewrite or brief.strength < ENOUGH:
                break
        if translator and sent:
            yield await translator.words(context, sent, gathered.request.language)
        tally.attempts.append(attempt)
        if not attempt.calls and (attempt.is_incomplete or not attempt.is_answer):
            quotations = await self.strategy.endings.instead(context, gathered, brief, attempt, sent)
            for words in tally.quote(brief, quotations):
                yield words

    def _is_one_miss_too_many(self, context: Context, gathered: Gathered) -> bool:
        missed_before = context.window.last_outcome() == Outcome.ABSTAINED
        return self.escalate_at_once or missed_before or gathered.request.is_upset
