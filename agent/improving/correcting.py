"""A correction in a turn: it is found in place of the documents."""

from asyncio import to_thread
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from agent.context import Context
from agent.conversations.transcript import Said
from agent.events import Usage
from agent.evidence import Step
from agent.grounding.judge import Judge
from agent.knowledge.corrections import OWN_WORDING, SAME, Candidate, Correction, Published
from agent.knowledge.find import LIKELY, Finder, Finding, Findings, wordings_of
from agent.knowledge.likeness import plain, telling_words
from agent.knowledge.search import Passage
from agent.knowledge.sections import Match, as_evidence
from agent.language.claims import read_claim
from agent.language.detection import ENGLISH, language_of
from agent.request import Question, Request
from stores.errors import IndexUnavailable, Unavailable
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
            wordings, without_typos = wordings_of(context, request, want, findings.language), finding.question
            correction = await self._correction_for(context, [*wordings, without_typos])
            corrected = correction and _as_finding(want, correction)
            if not (corrected and any(each.best == corrected.best for each in articles)):  # asked twice
                articles.append(corrected or finding)
        return replace(findings, articles=articles)

    def strength(self, context: Context, question: str) -> float:
        is_corrected = self.knowledge.corrections.published().answering(question)
        return STRENGTH if is_corrected else super().strength(context, question)

    def search(self, context: Context, wordings: Sequence[str], earlier: Sequence[Said] = ()) -> list[Match]:
        """A correction is a document too, so its answer can serve for other questions."""
        found, published = super().search(context, wordings, earlier), self.knowledge.corrections.published()
        corrections = filter(None, (published.by_document.get(each.passage.document) for each in found))
        with suppress(IndexUnavailable):
            misleading = {
                each.document for each in corrections if _misleads(published, each, wordings[0], found)
            }
            return [each for each in found if each.passage.document not in misleading]
        return [each for each in found if each.passage.document not in published.by_document]

    async def _correction_for(self, context: Context, wordings: Sequence[str]) -> Correction | None:
        for candidate in await to_thread(self._candidates, context, wordings):
            if candidate.likeness >= SAME or await self._is_implied(candidate, context.usage):
                return candidate.correction
        return None

    def _candidates(self, context: Context, wordings: Sequence[str]) -> list[Candidate]:
        published = self.knowledge.corrections.published()
        return [
            each for each in published.candidates(wordings) if not self._is_narrower(context, published, each)
        ]

    def _is_narrower(self, context: Context, published: Published, candidate: Candidate) -> bool:
        """Whether the customer adds a word, such as "express", that only a document speaks of."""
        if candidate.likeness == OWN_WORDING:
            return False
        with suppress(Unavailable):
            added, lost = _differences(published, candidate.correction, candidate.written, candidate.asked)
            if added and not lost:
                return _documents_cover(published, added, self.search(context, [candidate.asked]))
        return False

    async def _is_implied(self, candidate: Candidate, usage: Usage) -> bool:
        pair = candidate.asked, candidate.written
        if self.judge is None or not await to_thread(_are_english, pair):
            return False
        with suppress(Unavailable):
            return (await self.judge.judge(*pair, usage)).support >= ENTAILED
        return False


def _as_finding(want: Question, correction: Correction) -> Corrected:
    passage = Passage(
        id=correction.id,
        document=correction.document,
        title=correction.question,
        section="",
        page=None,
        link=correction.link,
        text=correction.answer,
        score=1,
        similarity=1,
    )
    step = Step(want.call(), [as_evidence(passage, passage.text)], succeeded=True)
    return Corrected(want.query, step, Match(passage, passage.text, STRENGTH))


def _misleads(published: Published, correction: Correction, asked: str, found: Sequence[Match]) -> bool:
    """Whether its indexed text is out of date, or the question only resembles the one that it answers."""
    has_another_code = read_claim(correction.question).codes and (
        read_claim(asked).codes - read_claim(correction.text).codes
    )
    if has_another_code or not correction.is_indexed:
        return True
    added, lost = _differences(published, correction, correction.question, asked)
    return bool(added) and (bool(lost) or _documents_cover(published, added, found))


def _differences(
    published: Published, correction: Correction, written: str, asked: str
) -> tuple[list[str], list[str]]:
    """The telling words that the customer adds to the correction, and those of its question that they leave out."""
    embedder = published.embedder
    return telling_words(embedder, asked, correction.text), telling_words(embedder, written, asked)


def _documents_cover(published: Published, words: list[str], found: Sequence[Match]) -> bool:
    best = next((each for each in found if each.passage.document not in published.by_document), None)
    if best is None or best.strength < LIKELY:
        return False
    return not set(terms(best.passage.text)).isdisjoint(terms(" ".join(words)))


def _are_english(texts: Sequence[str]) -> bool:
    """The judge was trained on English."""
    is_latin = all(letter.isascii() for letter in plain(" ".join(texts)) if letter.isalpha())
    return is_latin and all(language_of(text) in (None, ENGLISH) for text in texts)
