"""The verify stage: a draft goes in, and the sentences that may be sent come out as soon as they may."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field

from agent.context import Context
from agent.events import Usage
from agent.evidence import Call, Evidence
from agent.grounding.check import SAYS_OTHERWISE, Checker, Standing
from agent.grounding.judge import Judge
from agent.grounding.review import Review, Sentence
from agent.knowledge.find import LIKELY
from agent.writing.draft import Attempt, Brief, Draft
from agent.writing.words import Words
from stores.errors import Unavailable
from stores.index import Index
from stores.text import cut_sentences, terms


@dataclass(frozen=True)
class Verifier:
    judge: Judge
    index: Index
    company: str  # its name needs no source

    async def verify(self, context: Context, brief: Brief, draft: Draft) -> AsyncGenerator[Words | Attempt]:
        """What may be sent, and last how the attempt ended."""
        evidence = [*brief.evidence, Evidence("customer", context.text), *context.window.statements()]
        review = self._review(brief.question, evidence, context.usage, may_assent=brief.is_small_talk)
        # From doubtful evidence a model often tells what is true, and only then that it does not answer.
        is_doubtful = brief.finding is not None and brief.strength < LIKELY
        calls, ready, failure, words = list[Call](), list[Sentence](), "", _Joiner()
        try:
            async with aclosing(draft):
                while (piece := await _next(context, draft)) is not None:
                    if isinstance(piece, Call):
                        calls.append(piece)
                    elif not _is_lost(review, is_doubtful):
                        with context.trace.timing("check"):
                            ready += await review.take(piece)
                    if _is_lost(review, is_doubtful) and not brief.may_call:
                        break
                    while ready and not (
                        is_doubtful or _opening_failed(review) or _is_lost(review, is_doubtful)
                    ):
                        yield words.of(ready.pop(0))
        except Unavailable as error:
            failure = str(error)
            context.trace.note(model_error=failure)
        if not (calls or failure):
            ready += review.end()
            says_something = review.stated() or (brief.may_chat and not review.rejected())
            if (
                says_something
                and _still_answers(review, brief.question)
                and not _is_lost(review, is_doubtful)
            ):
                for sentence in ready:
                    yield words.of(sentence)
        # What was never said to the customer must not keep a memory's words after it is deleted.
        is_private = any(item.kind == "memory" for item in evidence)
        for sentence in review.sentences:
            is_sent = any(sentence is each for each in words.sent)
            context.trace.add("check", _record(sentence, is_sent=is_sent, is_shown=is_sent or not is_private))
        standings = {sentence.verdict.standing for sentence in words.sent}
        yield Attempt(
            is_answer=bool(words.sent),
            asks_back=Standing.QUESTION in standings and Standing.SUPPORTED not in standings,
            has_no_answer=_has_no_answer(review, is_doubtful),
            is_incomplete=review.lost_steps or bool(failure),
            rejected=[sentence.text.strip() for sentence in review.rejected()],
            is_contradicted=any(each.reason == SAYS_OTHERWISE for each in review.rejected()[:1]),
            calls=calls,
            failed=bool(failure),
        )

    async def check(self, question: str, passages: Sequence[str], draft: str) -> tuple[str, list[Sentence]]:
        """What is left of a finished draft, and the verdict on each of its sentences."""
        evidence = [*(Evidence("passage", text) for text in passages), Evidence("customer", question)]
        review, words = self._review(question, evidence, Usage()), _Joiner()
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


def _standings(review: Review) -> list[Standing]:
    telling = (Standing.SUPPORTED, Standing.UNSUPPORTED, Standing.ADMISSION)
    return [each.verdict.standing for each in review.sentences if each.verdict.standing in telling]


def _opening_failed(review: Review) -> bool:
    return _standings(review)[:1] == [Standing.UNSUPPORTED]


def _still_answers(review: Review, question: str) -> bool:
    """The first statement is the answer. Without it, the rest must say as much about the question."""
    if not _opening_failed(review):
        return True
    rest = " ".join(each.text for each in review.stated())
    return set(terms(question)) & set(terms(review.rejected()[0].text)) <= set(terms(rest))


def _has_no_answer(review: Review, is_doubtful: bool) -> bool:
    """Whatever true thing stands beside "I could not find that" does not answer the question."""
    return Standing.ADMISSION in _standings(review)[: None if is_doubtful else 1]


def _is_lost(review: Review, is_doubtful: bool) -> bool:
    """Whether nothing that may follow can save the draft."""
    return (
        (is_doubtful and _opening_failed(review))
        or review.opened_with_lost_steps
        or _has_no_answer(review, is_doubtful)
    )


@dataclass
class _Joiner:
    """The space after a sentence is sent with the next one, so that a reply never ends in space."""

    sent: list[Sentence] = field(default_factory=list)

    def of(self, sentence: Sentence) -> Words:
        last = self.sent[-1].text if self.sent else ""
        self.sent.append(sentence)
        text = (last[len(last.rstrip()) :] or " ") + sentence.text.rstrip() if last else sentence.text.strip()
        return Words(text, sentence.verdict.citations, may_be_shared=not sentence.verdict.is_personal)


def _record(sentence: Sentence, *, is_sent: bool, is_shown: bool) -> dict[str, object]:
    return {
        "sentence": sentence.text.strip() if is_shown else "(not kept: it may repeat a memory)",
        "standing": sentence.verdict.standing,
        "reason": sentence.reason,
        "sent": is_sent,
    }
