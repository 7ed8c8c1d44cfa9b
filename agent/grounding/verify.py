"""The verify stage: a draft goes in, and the sentences that may be sent come out as soon as they may."""

from asyncio import to_thread
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field

from agent.context import Context
from agent.events import Usage
from agent.evidence import Call, Evidence
from agent.grounding.check import Checker
from agent.grounding.judge import Judge
from agent.grounding.relevance import Relevance
from agent.grounding.review import Review, Sentence
from agent.grounding.verdicts import SAYS_OTHERWISE, Standing
from agent.writing.draft import Attempt, Brief, Draft
from agent.writing.words import Words
from stores.errors import Unavailable
from stores.index import Index
from stores.text import cut_sentences


@dataclass(frozen=True)
class Verifier:
    judge: Judge
    index: Index
    company: str  # its name needs no source

    async def verify(self, context: Context, brief: Brief, draft: Draft) -> AsyncGenerator[Words | Attempt]:
        """Yields the words that may be sent, and then how the attempt ended."""
        evidence = [*brief.evidence, Evidence("customer", context.text), *context.window.statements()]
        review = await to_thread(
            self._review, brief.question, evidence, context.usage, may_assent=brief.is_small_talk
        )
        relevance = Relevance(review, brief)
        calls, ready, failure, words = list[Call](), list[Sentence](), "", _Joiner()
        try:
            async with aclosing(draft):
                while (piece := await _next(context, draft)) is not None:
                    if isinstance(piece, Call):
                        calls.append(piece)
                    elif not relevance.is_lost:
                        with context.trace.timing("check"):
                            ready += await review.take(piece)
                    if relevance.is_lost and not brief.may_call:
                        break
                    while ready and relevance.may_stream:
                        yield words.of(ready.pop(0))
        except Unavailable as error:
            failure = str(error)
            context.trace.note(model_error=failure)
        if not (calls or failure):
            ready += review.end()
            for sentence in ready if await to_thread(relevance.answers) else []:
                yield words.of(sentence)
        _trace(context, review, words.sent, has_memories=any(item.kind == "memory" for item in evidence))
        standings = {sentence.verdict.standing for sentence in words.sent}
        yield Attempt(
            is_answer=bool(words.sent),
            asks_back=Standing.QUESTION in standings and Standing.SUPPORTED not in standings,
            has_no_answer=relevance.has_no_answer,
            is_incomplete=review.lost_steps or bool(failure),
            rejected=[sentence.text.strip() for sentence in review.rejected()],
            is_contradicted=any(each.reason == SAYS_OTHERWISE for each in review.rejected()[:1]),
            calls=calls,
            failed=bool(failure),
        )

    async def check(self, question: str, passages: Sequence[str], draft: str) -> tuple[str, list[Sentence]]:
        """What is left of a finished draft, and the verdict on each of its sentences."""
        evidence = [*(Evidence("passage", text) for text in passages), Evidence("customer", question)]
        review, words = await to_thread(self._review, question, evidence, Usage()), _Joiner()
        ready = [each for piece in cut_sentences(draft) for each in await review.take(piece)] + review.end()
        return "".join(words.of(sentence).text for sentence in ready), review.sentences

    def _review(
        self, question: str, evidence: Sequence[Evidence], usage: Usage, *, may_assent: bool = False
    ) -> Review:
        return Review(
            Checker(self.judge, self.index.embedder(), usage, question, evidence, self.company),
            question,
            may_assent=may_assent,
        )


async def _next(context: Context, draft: Draft) -> str | Call | None:
    with context.trace.timing("model"):
        return await anext(draft, None)


@dataclass
class _Joiner:
    """The space after a sentence is sent with the next one, so that a reply never ends in space."""

    sent: list[Sentence] = field(default_factory=list)

    def of(self, sentence: Sentence) -> Words:
        last = self.sent[-1].text if self.sent else ""
        self.sent.append(sentence)
        text = (last[len(last.rstrip()) :] or " ") + sentence.text.rstrip() if last else sentence.text.strip()
        return Words(text, sentence.verdict.citations, may_be_shared=not sentence.verdict.is_personal)


def _trace(context: Context, review: Review, sent: Sequence[Sentence], *, has_memories: bool) -> None:
    """Records each verdict. An unsent sentence is left out if it could quote a memory, which may be deleted."""
    for sentence in review.sentences:
        is_sent = any(sentence is each for each in sent)
        text = sentence.text.strip() if is_sent or not has_memories else "(not kept: it may repeat a memory)"
        entry = {"sentence": text, "standing": sentence.verdict.standing, "reason": sentence.reason}
        context.trace.add("check", entry | {"sent": is_sent})
