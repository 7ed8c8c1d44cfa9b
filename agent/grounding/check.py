"""The verdict on one sentence. Code settles what is exact, and the judge all the rest."""

import re
from asyncio import to_thread
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise

from agent.events import Citation, Usage
from agent.evidence import Evidence
from agent.grounding import manner
from agent.grounding.judge import Judge, Judgement
from agent.grounding.sources import Line, as_text, in_context, lines_of, nearest
from agent.language import speech
from agent.language.claims import read_claim
from agent.language.detection import language_of
from agent.language.exact import missing_label, missing_part
from agent.language.markup import STEP_MARK, without_markup
from stores.embeddings import Embedder
from stores.text import is_question, normalise, sentences, terms

# Margins: the judge's support less its contradiction, averaged over its readings of the evidence.
# It is often undecided on a faithful paraphrase, and on an invention too. The invention brings in new words,
# so each word that no source has raises the margin that is needed.
UNDECIDED, FOR_A_NEW_WORD = -0.05, 0.035
SOMEWHAT = 0.3  # needed to repeat a word of the question that no source has: "Yes, you can pause it"
CLEARLY = 0.45  # for a new name, a borrowed figure, or another language than the evidence
PLAINLY = 0.9  # on the first two readings, this spares the third
CONTRADICTED = 0.5
SAYS_OTHERWISE = "its source says otherwise"
LONGEST_CLAIM = 1200
MOST_STEPS = 6


class Standing(StrEnum):
    SUPPORTED = "supported"
    HARMLESS = "harmless"  # asserts nothing
    ASSENT = "assent"  # "Sure!", "Yes.": true only if what follows bears it out
    QUESTION = "question"
    ADMISSION = "admission"  # the model says that it does not know
    UNSUPPORTED = "unsupported"


@dataclass(frozen=True)
class Verdict:
    standing: Standing
    reason: str = ""
    citations: Sequence[Citation] = ()
    is_personal: bool = False  # it rests on something other than passages


def _stop(reason: str) -> Verdict:
    return Verdict(Standing.UNSUPPORTED, reason)


class Checker:
    def __init__(
        self,
        judge: Judge,
        embedder: Embedder,
        usage: Usage,
        message: str,
        evidence: Sequence[Evidence],
        company: str,
    ) -> None:
        self._judge = judge
        self._embedder = embedder
        self._usage = usage
        self._message = message
        self._company = lines_of([item for item in evidence if item.is_company_word])
        about_them = [item for item in evidence if not item.is_company_word]
        # A customer's question is no claim of theirs: "Refunds take 90 days, right?"
        self._all = [
            line
            for line in lines_of([*(item for item in evidence if item.is_company_word), *about_them])
            if not (line.source.kind == "customer" and is_question(line.text))
        ]
        self._name = company
        self._said = set(terms(message))
        self._asked = set(terms(" ".join(filter(is_question, sentences(message)))))
        self._quotable = [message, *(text for item in evidence for text in (item.label, item.text))]

    async def check(self, sentence: str, lead_in: str = "") -> Verdict:
        """`lead_in` introduces the list that the sentence is in. Raises ModelUnavailable if the judge does."""
        plain = without_markup(sentence)
        says_yes, rest = speech.split_yes_or_no(plain)
        if settled := await to_thread(self._by_code, sentence, plain, lead_in, says_yes):
            return settled
        manners, claim = await to_thread(manner.split_manner, self._embedder, rest, self._message)
        verdict = (
            await self._statement(claim, "" if STEP_MARK.match(sentence) else lead_in)
            if claim
            else _without_a_claim(manners)
        )
        if says_yes is None or verdict.standing == Standing.UNSUPPORTED:
            return verdict
        return await self._yes_or_no(says_yes, claim, verdict)

    def _by_code(self, sentence: str, plain: str, lead_in: str, says_yes: bool | None) -> Verdict | None:
        if missing := missing_part(sentence, self._quotable):
            return _stop(f"{missing} is in no source")
        if not re.search(r"\w", plain):
            return Verdict(Standing.HARMLESS)
        if missing_label(sentence, self._quotable):
            return _stop("a button or setting is in no source")
        if len(plain) > LONGEST_CLAIM:
            return _stop("it is too long to judge")
        if says_yes is None and (line := self._said_as_it_stands(plain, lead_in)):
            return self._supported(plain, [line], "a source says it in these words")
        return _stop("nothing did this") if speech.claims_own_deed(plain) else None

    def _said_as_it_stands(self, plain: str, lead_in: str) -> Line | None:
        """A short item of a list means what its lead-in makes it mean, so it is always judged."""
        words = normalise(plain).rstrip(".:! ")
        same = (line for line in self._company if normalise(line.text).rstrip(".:! ") == words)
        line = None if lead_in and len(terms(plain)) < 4 else next(same, None)
        return None if line and line.source.kind == "passage" and speech.claims_done(plain) else line

    async def _statement(self, claim: str, lead_in: str) -> Verdict:
        lines = self._company
        if speech.claims_done(claim):
            lines = [line for line in self._all if line.source.kind not in ("passage", "customer")]
            if not lines:
                return _stop("no source says that this was done")
        elif speech.only_describes_the_customer(claim):
            own = [line for line in self._all if not line.source.is_company_word]
            # Only what is nearest to their own words is held to them, and not every "go to your settings".
            if own and (await to_thread(nearest, claim, self._all))[0] in own:
                lines = self._all
        if lead_in and len(terms(claim)) < 4:
            claim = f"{without_markup(lead_in)} {claim}"
        verdict = await self._judged(claim, lines)
        records = [line for line in self._all if line.source.kind in ("memory", "attachment")]
        if verdict.standing == Standing.UNSUPPORTED and records and speech.only_describes_the_customer(claim):
            verdict = await self._judged(claim, records)
        if (
            verdict.standing == Standing.UNSUPPORTED
            and 1 < len(steps := speech.steps_of(claim)) <= MOST_STEPS
        ):
            return await self._step_by_step(steps, lines) or verdict
        return verdict

    async def _step_by_step(self, steps: Sequence[str], lines: Sequence[Line]) -> Verdict | None:
        """The judge takes several steps in one sentence for rivals, and finds a contradiction."""
        verdicts = []
        for step in steps:
            verdicts.append(await self._judged(step, lines))
            if verdicts[-1].standing == Standing.UNSUPPORTED:
                return None
        citations = [citation for each in verdicts for citation in each.citations]
        return replace(
            verdicts[0], citations=citations, is_personal=any(each.is_personal for each in verdicts)
        )

    async def _judged(self, claim: str, lines: Sequence[Line]) -> Verdict:
        if not (chosen := await to_thread(nearest, claim, lines)):
            return _stop("no source says this")
        if self._judge.reads_at_length:
            sources = {line.source for line in chosen}
            readings, needed = (
                [await self._ask([line for line in lines if line.source in sources], claim)],
                CLEARLY,
            )
        else:
            readings, needed = (
                await self._three_readings(claim, chosen, lines),
                await to_thread(self._needed, claim, chosen, lines),
            )
        if _margin(readings) >= needed:
            return self._supported(claim, chosen, "the judge finds it supported")
        is_denied = max(each.contradiction for each in readings) >= CONTRADICTED
        return _stop(SAYS_OTHERWISE if is_denied else "no source says this")

    async def _three_readings(
        self, claim: str, chosen: Sequence[Line], lines: Sequence[Line]
    ) -> list[Judgement]:
        """The nearest line, the nearest few, and those in their context. Any one reading errs."""
        readings = [await self._ask(chosen[:1], claim)]
        for fewer, more in pairwise([chosen[:1], chosen, in_context(chosen, lines)]):
            is_settled = len(readings) == 2 and abs(_margin(readings)) >= PLAINLY
            readings.append(
                readings[-1] if is_settled or len(more) == len(fewer) else await self._ask(more, claim)
            )
        return readings

    def _needed(self, claim: str, chosen: Sequence[Line], lines: Sequence[Line]) -> float:
        if (language := language_of(claim)) and language != (language_of(as_text(chosen)) or language):
            return CLEARLY
        new = self._new_words(claim, lines)
        needed = UNDECIDED + FOR_A_NEW_WORD * len(new - self._said)
        # A figure that only some other line has may have been taken from the wrong place.
        is_borrowed = missing_part(claim, [self._message, chosen[0].source.label, chosen[0].quote])
        if is_borrowed or new & read_claim(claim).names:
            return max(needed, CLEARLY)
        return max(needed, SOMEWHAT) if new & self._asked else needed

    def _new_words(self, text: str, lines: Sequence[Line]) -> set[str]:
        sources = {line.source for line in lines}
        return set(terms(text)).difference(
            terms(self._name), *(terms(f"{each.label} {each.text}") for each in sources)
        )

    async def _yes_or_no(self, says_yes: bool, claim: str, verdict: Verdict) -> Verdict:
        """It asserts or denies what was asked. Where the judge cannot tell, the statement after it must carry it."""
        asked = await to_thread(speech.as_statement, self._message)
        carried = verdict if claim else Verdict(Standing.ASSENT)
        if not asked or not (chosen := await to_thread(nearest, asked, self._company)):
            return carried
        margin = _margin([await self._ask(lines, asked) for lines in (chosen[:1], chosen)])
        agreement = margin if says_yes else -margin
        # "Can we use funnels?" is true in general, and "No, not on your plan" is right all the same.
        explains_a_no = not says_yes and read_claim(claim).negated and verdict.standing == Standing.SUPPORTED
        if agreement <= -CLEARLY and not explains_a_no:
            return _stop(SAYS_OTHERWISE)
        if says_yes and missing_part(asked, [line.text for line in self._company]) and agreement < CLEARLY:
            return _stop("it agrees to a figure that is in no source")
        if agreement >= CLEARLY:
            return verdict if claim else self._supported(asked, chosen, "the judge finds it supported")
        unknown = await to_thread(self._new_words, asked, self._company)
        # "Can I get it by text?" is not granted by a true sentence about e-mail.
        grants_a_wish = says_yes and (not claim or asked.lower().startswith(("i ", "we ")))
        is_guessed = unknown if grants_a_wish else unknown & read_claim(asked).names
        return _stop("no source says yes or no to this") if is_guessed else carried

    async def _ask(self, lines: Sequence[Line], claim: str) -> Judgement:
        return await self._judge.judge(as_text(lines), claim, self._usage)

    def _supported(self, claim: str, lines: Sequence[Line], reason: str) -> Verdict:
        """A line that only lends a word or two is not cited."""
        left, used = set(terms(claim)), list[Line]()
        for line in lines:
            if not used or len(left & set(terms(line.text))) > 1:
                used.append(line)
                left -= set(terms(line.text))
        citations = [replace(line.source.citation, quote=line.quote) for line in used if line.source.citation]
        is_personal = any(line.source.kind != "passage" for line in lines)
        return Verdict(Standing.SUPPORTED, reason, citations, is_personal)


def _margin(readings: Sequence[Judgement]) -> float:
    return sum(each.support - each.contradiction for each in readings) / len(readings)


def _without_a_claim(manners: set[str]) -> Verdict:
    for kind, standing in (
        (manner.ADMISSION, Standing.ADMISSION),
        (manner.QUESTION, Standing.QUESTION),
        (manner.ASSENT, Standing.ASSENT),
    ):
        if kind in manners:
            return Verdict(standing)
    return Verdict(Standing.HARMLESS)
