"""A correction in a turn: it is understood as a question, and found in place of the documents."""

from asyncio import to_thread
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from agent.context import Context
from agent.conversations.transcript import Said
from agent.events import Usage
from agent.evidence import Step
from agent.gathered import Gathered
from agent.grounding.judge import Judge
from agent.knowledge.corrections import OWN_WORDING, SAME, Candidate, Correction, Corrections, Published
from agent.knowledge.find import LIKELY, Finder, Finding, Findings, wordings_of
from agent.knowledge.likeness import plain, telling_words
from agent.knowledge.search import Passage
from agent.knowledge.sections import Match, as_evidence
from agent.language.detection import ENGLISH, language_of
from agent.request import DISPUTE, TASK, UPSET, Handoff, Question, Request
from agent.strategy import Understanding
from agent.writing.draft import Tally
from stores.errors import Unavailable
from stores.text import terms

ENTAILED = 0.7  # the judge's support, for the customer's question implying the written one
STRENGTH = 2.0  # above any document's


@dataclass(frozen=True)
class Corrected(Finding):
    """Its only evidence is the admin's answer."""


@dataclass(frozen=True)
class CorrectionsFirst(Finder):
    judge: Judge | None  # None without a chat model, since only then is it loaded

    async def find(self, context: Context, request: Request) -> Findings:
        findings, articles = await super().find(context, request), list[Finding]()
        for want, finding in zip(request.all(Question), findings.articles, strict=True):
            wordings = wordings_of(context, request, want, findings.language)
            correction = await self._correction_for(wordings, finding, context.usage)
            corrected = correction and _as_finding(want, correction)
            if not (corrected and any(each.best == corrected.best for each in articles)):  # asked twice
                articles.append(corrected or finding)
        return replace(findings, articles=articles)

    def strength(self, question: str) -> float:
        is_corrected = self.knowledge.corrections.published().answering(question)
        return STRENGTH if is_corrected else super().strength(question)

    def search(self, wordings: Sequence[str], earlier: Sequence[Said] = ()) -> list[Match]:
        """A correction is a document too, but it is kept from the questions that only resemble its own."""
        found, published = super().search(wordings, earlier), self.knowledge.corrections.published()
        return [each for each in found if not _misleads(published, each, wordings[0])]

    async def _correction_for(
        self, wordings: Sequence[str], found: Finding, usage: Usage
    ) -> Correction | None:
        for candidate in await to_thread(self._candidates, wordings, found):
            if candidate.likeness >= SAME or await self._is_implied(candidate, usage):
                return candidate.correction
        return None

    def _candidates(self, wordings: Sequence[str], found: Finding) -> list[Candidate]:
        published = self.knowledge.corrections.published()
        if not published.all:
            return []
        candidates = published.candidates([*wordings, found.question])  # the last has its typos mended
        return [each for each in candidates if not _is_narrower(published, each, found.best)]

    async def _is_implied(self, candidate: Candidate, usage: Usage) -> bool:
        pair = candidate.asked, candidate.written
        if self.judge and await to_thread(all, map(_is_english, pair)):
            with suppress(Unavailable):
                return (await self.judge.judge(*pair, usage)).support >= ENTAILED
        return False


def _as_finding(want: Question, correction: Correction) -> Corrected:
    passage = Passage(
        correction.id,
        correction.document,
        correction.question,
        "",
        None,
        correction.link,
        correction.answer,
        1,
        1,
    )
    step = Step(want.call(), [as_evidence(passage, passage.text)], succeeded=True)
    return Corrected(want.query, step, Match(passage, passage.text, STRENGTH))


def _misleads(published: Published, match: Match, question: str) -> bool:
    """Whether this is a correction's old text, or its question has one telling word swapped for another."""
    correction = published.by_document.get(match.passage.document)
    if correction is None:
        return False
    return not correction.is_indexed or bool(
        telling_words(published.embedder, correction.question, question)
        and telling_words(published.embedder, question, correction.text)
    )


def _is_narrower(published: Published, candidate: Candidate, best: Match | None) -> bool:
    """Whether the customer adds a word, such as "express", that a document speaks of and the correction does not."""
    if candidate.likeness == OWN_WORDING or not best or best.strength < LIKELY:
        return False
    if best.passage.document in published.by_document:
        return False
    added = telling_words(published.embedder, candidate.asked, candidate.correction.text)
    is_all_there = not telling_words(published.embedder, candidate.written, candidate.asked)
    return is_all_there and not set(terms(best.passage.text)).isdisjoint(terms(" ".join(added)))


def _is_english(text: str) -> bool:
    is_latin = all(letter.isascii() for letter in plain(text) if letter.isalpha())
    return is_latin and language_of(text) in (None, ENGLISH)


@dataclass(frozen=True)
class KnowingCorrections:
    """The bad reply may have come from a misreading, which would keep the message from its correction."""

    understanding: Understanding
    corrections: Corrections

    async def understand(self, context: Context) -> Request:
        request = await self.understanding.understand(context)
        is_for_people = any(want.reason not in (TASK, UPSET, DISPUTE) for want in request.all(Handoff))
        if is_for_people or await to_thread(self._stands, request, context.text):
            return request
        return Request([Question(query=context.text)], request.language)

    async def reconsider(self, context: Context, gathered: Gathered, tally: Tally) -> Request | None:
        return await self.understanding.reconsider(context, gathered, tally)

    def _stands(self, request: Request, message: str) -> bool:
        """Small talk gives way to any rewording; a deed or a handoff only to the admin's very words."""
        if request.wants and request.all(Question) == list(request.wants):
            return True
        found = self.corrections.published().answering(message)
        return not found or found.asked != message or (bool(request.wants) and found.likeness != OWN_WORDING)
