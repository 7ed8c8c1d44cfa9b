"""One turn: understand, find, act, write, verify."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass, replace

from agent.actions.act import Actions
from agent.context import Context
from agent.events import Outcome, Sources
from agent.gathered import Gathered
from agent.grounding.verify import Verifier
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
    model_failed: bool
    is_complete: bool  # no question was missed, and no answer broke off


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
            yield (gathered := gathered.plus(request, findings, done))
            yield Sources(findings.titles)
            for brief in strategy.briefs(context, gathered):
                async with aclosing(self._answer(context, gathered, brief, tally)) as answer:
                    async for words in answer:
                        yield words
            request = await strategy.understanding.reconsider(context, gathered, tally)

        ending = await strategy.endings.close(context, gathered, tally)
        if ending.outcome == Outcome.ABSTAINED and self._is_one_miss_too_many(context, gathered):
            request = Request([handoff(NO_ANSWER)], gathered.request.language)
            yield (
                gathered := gathered.plus(
                    request, Findings(gathered.language), await self.actions.act(context, request)
                )
            )
            closing = await strategy.endings.close(context, gathered, tally)
            ending = replace(closing, lacks_an_article=ending.lacks_an_article)
        yield Words(ending.text, opens_a_paragraph=True)
        failed = any(each.request.model_failed for each in gathered.rounds) or any(
            each.failed for each in tally.attempts
        )
        yield Finished(
            gathered,
            ending,
            failed,
            is_complete=not (tally.missed or any(each.is_incomplete for each in tally.attempts)),
        )

    async def _answer(
        self, context: Context, gathered: Gathered, brief: Brief, tally: Tally
    ) -> AsyncGenerator[Words]:
        """One question: a draft, one rewrite if nothing of it could be sent, and else a quotation."""
        strategy, attempt, sent = self.strategy, Attempt(), list[Words]()
        translator = strategy.translator if gathered.request.language != gathered.language else None
        for _ in ("draft", "rewrite"):
            draft = (
                strategy.writer.write(context, gathered, brief, attempt.rejected) if strategy.writer else None
            )
            if draft is None:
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
            cited = [citation.document for words in sent for citation in words.citations]
            quotations = await strategy.endings.instead(context, gathered, brief, attempt, cited)
            for words in tally.quote(brief, quotations):
                yield words

    def _is_one_miss_too_many(self, context: Context, gathered: Gathered) -> bool:
        missed_before = context.window.last_outcome() == Outcome.ABSTAINED
        return self.escalate_at_once or missed_before or gathered.request.is_upset
