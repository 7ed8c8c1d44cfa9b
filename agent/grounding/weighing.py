"""Putting a claim to the judge, and how sure the judge must be for it to pass."""

from asyncio import to_thread
from collections.abc import Sequence
from itertools import pairwise

from agent.events import Usage
from agent.grounding.judge import Judge, Judgement
from agent.grounding.sources import Line, as_text, in_context, nearest
from agent.grounding.verdicts import SAYS_OTHERWISE, Verdict, supported, unsupported
from agent.language.claims import read_claim
from agent.language.detection import language_of
from agent.language.exact import missing_part
from stores.text import is_question, sentences, terms

# A margin is the judge's support minus its contradiction, averaged over its readings of the evidence.
# The judge is often undecided both on a faithful paraphrase and on an invention. An invention brings in new
# words, so each word that no source has raises the margin that is needed.
UNDECIDED, FOR_A_NEW_WORD = -0.05, 0.035
SOMEWHAT = 0.3  # needed to repeat a word of the question that no source has: "Yes, you can pause it"
CLEARLY = 0.45  # needed for a new name, a figure from another line, or another language than the evidence
PLAINLY = 0.9  # if the first two readings reach this, the third is skipped
CONTRADICTED = 0.5
JUDGE_AGREES = "the judge finds it supported"


class Weigher:
    def __init__(self, judge: Judge, usage: Usage, message: str, company: str) -> None:
        self._judge = judge
        self._usage = usage
        self._message = message
        self._company = company
        self._message_terms = set(terms(message))
        self._question_terms = set(terms(" ".join(filter(is_question, sentences(message)))))

    async def verdict(self, claim: str, lines: Sequence[Line]) -> Verdict:
        if not (chosen := await to_thread(nearest, claim, lines)):
            return unsupported("no source says this")
        if self._judge.reads_at_length:
            sources = {line.source for line in chosen}
            readings = [await self._ask([line for line in lines if line.source in sources], claim)]
            needed = CLEARLY
        else:
            readings = await self._three_readings(claim, chosen, lines)
            needed = await to_thread(self._margin_needed, claim, chosen, lines)
        if _margin(readings) >= needed:
            return supported(claim, chosen, JUDGE_AGREES)
        is_denied = max(each.contradiction for each in readings) >= CONTRADICTED
        return unsupported(SAYS_OTHERWISE if is_denied else "no source says this")

    async def margin(self, claim: str, chosen: Sequence[Line]) -> float:
        """Over two readings: the first of these lines, and all of them."""
        return _margin([await self._ask(lines, claim) for lines in (chosen[:1], chosen)])

    def new_words(self, text: str, lines: Sequence[Line]) -> set[str]:
        """The terms of the text that are in neither these lines' sources nor the company's name."""
        sources = {line.source for line in lines}
        return set(terms(text)).difference(
            terms(self._company), *(terms(f"{each.label} {each.text}") for each in sources)
        )

    async def _three_readings(
        self, claim: str, chosen: Sequence[Line], lines: Sequence[Line]
    ) -> list[Judgement]:
        """The nearest line, the nearest few, and those in their context. One reading alone is unreliable."""
        readings = [await self._ask(chosen[:1], claim)]
        for fewer, more in pairwise([chosen[:1], chosen, in_context(chosen, lines)]):
            is_settled = len(readings) == 2 and abs(_margin(readings)) >= PLAINLY
            readings.append(
                readings[-1] if is_settled or len(more) == len(fewer) else await self._ask(more, claim)
            )
        return readings

    def _margin_needed(self, claim: str, chosen: Sequence[Line], lines: Sequence[Line]) -> float:
        if (language := language_of(claim)) and language != (language_of(as_text(chosen)) or language):
            return CLEARLY
        new = self.new_words(claim, lines)
        needed = UNDECIDED + FOR_A_NEW_WORD * len(new - self._message_terms)
        # A figure that only some other line has may have been taken from the wrong place.
        is_borrowed = missing_part(claim, [self._message, chosen[0].source.label, chosen[0].quote])
        if is_borrowed or new & read_claim(claim).names:
            return max(needed, CLEARLY)
        return max(needed, SOMEWHAT) if new & self._question_terms else needed

    async def _ask(self, lines: Sequence[Line], claim: str) -> Judgement:
        return await self._judge.judge(as_text(lines), claim, self._usage)


def _margin(readings: Sequence[Judgement]) -> float:
    return sum(each.support - each.contradiction for each in readings) / len(readings)
