"""Whether the draft so far answers the question, beyond being true."""

from dataclasses import dataclass

from agent.grounding.review import Review
from agent.grounding.verdicts import Standing
from agent.knowledge.find import ENOUGH, LIKELY, SURE
from agent.writing.draft import Brief
from stores.text import terms


@dataclass(frozen=True)
class Relevance:
    review: Review
    brief: Brief

    @property
    def has_no_answer(self) -> bool:
        """On weak evidence, a model often states something true first, and admits later that it has no answer."""
        counts_anywhere = self._is_weaker_than(SURE) or self._opening_failed()
        return Standing.ADMISSION in (self._standings() if counts_anywhere else self._standings()[:1])

    @property
    def is_lost(self) -> bool:
        """The draft has failed, whatever sentences follow."""
        is_guessing = self._is_weaker_than(LIKELY) and self._opening_failed()
        is_guessing |= self._is_weaker_than(ENOUGH) and bool(self.review.rejected())
        return is_guessing or self.review.opened_with_lost_steps or self.has_no_answer

    @property
    def may_stream(self) -> bool:
        return not (self._is_weaker_than(SURE) or self._opening_failed() or self.is_lost)

    def answers(self) -> bool:
        """If the first statement failed, the rest must have every word of the question that it had."""
        stated, rejected = self.review.stated(), self.review.rejected()
        if self.is_lost or not stated:
            return not self.is_lost and self.brief.may_chat and not rejected
        lost = (
            set(terms(self.brief.question)) & set(terms(rejected[0].text))
            if self._opening_failed()
            else set()
        )
        return lost <= set(terms(" ".join(each.text for each in stated)))

    def _is_weaker_than(self, strength: float) -> bool:
        return self.brief.finding is not None and self.brief.strength < strength

    def _opening_failed(self) -> bool:
        return self._standings()[:1] == [Standing.UNSUPPORTED]

    def _standings(self) -> list[Standing]:
        telling = (Standing.SUPPORTED, Standing.UNSUPPORTED, Standing.ADMISSION)
        return [each.verdict.standing for each in self.review.sentences if each.verdict.standing in telling]
