"""The verdict on one sentence. Code settles what is exact, and the judge all the rest."""

import re
from asyncio import to_thread
from collections.abc import Sequence
from dataclasses import replace

from agent.events import Usage
from agent.evidence import Evidence
from agent.grounding import manner
from agent.grounding.judge import Judge
from agent.grounding.sources import Line, lines_of, nearest
from agent.grounding.verdicts import SAYS_OTHERWISE, Standing, Verdict, supported, unsupported
from agent.grounding.weighing import CLEARLY, JUDGE_AGREES, Weigher
from agent.language import speech
from agent.language.claims import read_claim
from agent.language.exact import missing_label, missing_part
from agent.language.markup import STEP_MARK, without_markup
from stores.embeddings import Embedder
from stores.text import is_question, normalise, terms

LONGEST_CLAIM = 1200
MOST_STEPS = 6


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
        self._weigher = Weigher(judge, usage, message, company)
        self._embedder = embedder
        self._message = message
        by_the_company = [item for item in evidence if item.is_company_word]
        about_them = [item for item in evidence if not item.is_company_word]
        self._company_lines = lines_of(by_the_company)
        # A customer's question is no claim of theirs: "Refunds take 90 days, right?"
        self._all_lines = [
            line
            for line in lines_of([*by_the_company, *about_them])
            if not (line.source.kind == "customer" and is_question(line.text))
        ]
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
            return unsupported(f"{missing} is in no source")
        if not re.search(r"\w", plain):
            return Verdict(Standing.HARMLESS)
        if missing_label(sentence, self._quotable):
            return unsupported("a button or setting is in no source")
        if len(plain) > LONGEST_CLAIM:
            return unsupported("it is too long to judge")
        if says_yes is None and (line := self._said_as_it_stands(plain, lead_in)):
            return supported(plain, [line], "a source says it in these words")
        return unsupported("nothing did this") if speech.claims_own_deed(plain) else None

    def _said_as_it_stands(self, plain: str, lead_in: str) -> Line | None:
        """The line that has these very words. A short list item depends on its lead-in, so it is always judged."""
        words = normalise(plain).rstrip(".:! ")
        same = (line for line in self._company_lines if normalise(line.text).rstrip(".:! ") == words)
        line = None if lead_in and len(terms(plain)) < 4 else next(same, None)
        return None if line and line.source.kind == "passage" and speech.claims_done(plain) else line

    async def _statement(self, claim: str, lead_in: str) -> Verdict:
        lines = self._company_lines
        if speech.claims_done(claim):
            lines = [line for line in self._all_lines if line.source.kind not in ("passage", "customer")]
            if not lines:
                return unsupported("no source says that this was done")
        elif speech.only_describes_the_customer(claim):
            own = [line for line in self._all_lines if not line.source.is_company_word]
            # Use the customer's words only if they are the nearest source, and not for any "go to your settings".
            if own and (await to_thread(nearest, claim, self._all_lines))[0] in own:
                lines = self._all_lines
        if lead_in and len(terms(claim)) < 4:
            claim = f"{without_markup(lead_in)} {claim}"
        verdict = await self._weigher.verdict(claim, lines)
        records = [line for line in self._all_lines if line.source.kind in ("memory", "attachment")]
        if verdict.standing == Standing.UNSUPPORTED and records and speech.only_describes_the_customer(claim):
            verdict = await self._weigher.verdict(claim, records)
        if (
            verdict.standing == Standing.UNSUPPORTED
            and 1 < len(steps := speech.steps_of(claim)) <= MOST_STEPS
        ):
            return await self._step_by_step(steps, lines) or verdict
        return verdict

    async def _step_by_step(self, steps: Sequence[str], lines: Sequence[Line]) -> Verdict | None:
        """Judges each step alone. Given several in one sentence, the judge reports a false contradiction."""
        verdicts = []
        for step in steps:
            verdicts.append(await self._weigher.verdict(step, lines))
            if verdicts[-1].standing == Standing.UNSUPPORTED:
                return None
        citations = [citation for each in verdicts for citation in each.citations]
        return replace(
            verdicts[0], citations=citations, is_personal=any(each.is_personal for each in verdicts)
        )

    async def _yes_or_no(self, says_yes: bool, claim: str, verdict: Verdict) -> Verdict:
        """Judges a "Yes" or "No" as a claim about the question. In doubt, the statement after it decides."""
        asked = await to_thread(speech.as_statement, self._message)
        carried = verdict if claim else Verdict(Standing.ASSENT)
        if not asked or not (chosen := await to_thread(nearest, asked, self._company_lines)):
            return carried
        margin = await self._weigher.margin(asked, chosen)
        agreement = margin if says_yes else -margin
        # "Can we use funnels?" is true in general, and "No, not on your plan" is right all the same.
        explains_a_no = not says_yes and read_claim(claim).negated and verdict.standing == Standing.SUPPORTED
        if agreement <= -CLEARLY and not explains_a_no:
            return unsupported(SAYS_OTHERWISE)
        if (
            says_yes
            and missing_part(asked, [line.text for line in self._company_lines])
            and agreement < CLEARLY
        ):
            return unsupported("it agrees to a figure that is in no source")
        if agreement >= CLEARLY:
            return verdict if claim else supported(asked, chosen, JUDGE_AGREES)
        unknown = await to_thread(self._weigher.new_words, asked, self._company_lines)
        # "Can I get it by text?" is not granted by a true sentence about e-mail.
        grants_a_wish = says_yes and (not claim or asked.lower().startswith(("i ", "we ")))
        is_guessed = unknown if grants_a_wish else unknown & read_claim(asked).names
        return unsupported("no source says yes or no to this") if is_guessed else carried


def _without_a_claim(manners: set[str]) -> Verdict:
    for kind, standing in (
        (manner.ADMISSION, Standing.ADMISSION),
        (manner.QUESTION, Standing.QUESTION),
        (manner.ASSENT, Standing.ASSENT),
    ):
        if kind in manners:
            return Verdict(standing)
    return Verdict(Standing.HARMLESS)
