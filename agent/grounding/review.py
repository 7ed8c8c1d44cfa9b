"""Which of a draft's sentences go out. A failed one is dropped, with any that would mislead without it."""

import re
from dataclasses import dataclass

from agent.grounding.check import Checker
from agent.grounding.verdicts import Standing, Verdict
from agent.language.markup import LIST_MARK, STEP_MARK

# Such a sentence means something else once the one before it is gone.
_LEANS_ON_THE_LAST = re.compile(
    r"\W*(?:Then|Next|After that|Afterwards|This|That|It|They|Otherwise|From there)\b"
)
_FENCE = re.compile(r"```[\w+-]{0,20}")
_POINT = re.compile(r"\s*\d+[.)] \*\*")


@dataclass
class Sentence:
    text: str  # with the space after it
    verdict: Verdict
    is_sent: bool = False
    why_not: str = ""  # if it passed, and was still not sent

    @property
    def failed(self) -> bool:
        return self.verdict.standing == Standing.UNSUPPORTED or bool(self.why_not)

    @property
    def reason(self) -> str:
        return self.why_not or self.verdict.reason


class Review:
    """Give it the sentences as they come. It returns each as soon as it may be sent."""

    def __init__(self, checker: Checker, question: str, *, may_assent: bool) -> None:
        self.sentences: list[Sentence] = []
        self.lost_steps = False  # a numbered list was dropped
        self.opened_with_lost_steps = False
        self._checker = checker
        self._may_assent = may_assent  # nothing was asked that "Of course!" could seem to grant
        self._asks_how = bool(re.search(r"(?i)\bhow (?:do|can|to)\b", question))
        self._waiting: list[Sentence] = []  # "Of course!" waits for the statement that it leads to
        self._list: list[Sentence] = []  # a list waits for its end, with its lead-in
        self._in_code = False

    def stated(self) -> list[Sentence]:
        return [
            each for each in self.sentences if each.is_sent and each.verdict.standing == Standing.SUPPORTED
        ]

    def rejected(self) -> list[Sentence]:
        return [each for each in self.sentences if each.verdict.standing == Standing.UNSUPPORTED]

    async def take(self, text: str) -> list[Sentence]:
        before = self.sentences[-1] if self.sentences else None
        if not text.strip():
            return []
        starts_a_line = before is None or "\n" in before.text[len(before.text.rstrip()) :]
        is_fence = bool(_FENCE.fullmatch(text.strip()))
        is_item = self._in_code or is_fence or bool(LIST_MARK.match(text) if starts_a_line else self._list)
        is_item |= bool(self._list) and (text.startswith(" ") or _leads_in(self._list[-1].text))
        self._in_code ^= is_fence
        ready = [] if is_item else self._end_list()
        lead_in = self._list[0].text if self._list and _leads_in(self._list[0].text) else ""
        verdict = (
            Verdict(Standing.HARMLESS)
            if is_fence
            else await self._checker.check(text.strip(), lead_in.strip())
        )
        sentence = Sentence(text, verdict)
        self.sentences.append(sentence)
        if before and before.failed and not sentence.failed and _LEANS_ON_THE_LAST.match(text):
            sentence.why_not = "it leans on a sentence that failed"
        if is_item or _leads_in(text):
            self._list.append(sentence)
            return ready
        return ready + self._offer([sentence])

    def end(self) -> list[Sentence]:
        ready, last = self._end_list(), self._waiting
        asks_back = any(each.verdict.standing == Standing.QUESTION for each in last)
        for each in last:
            if each.verdict.standing == Standing.ASSENT and not (
                asks_back or self.stated() or self._may_assent
            ):
                each.why_not = "it agrees, but nothing bears that out"
            elif self.rejected() and not self.stated():
                each.why_not = "nothing is left for it to go with"
        return ready + _send([each for each in last if not each.failed])

    def _end_list(self) -> list[Sentence]:
        block, self._list = self._list, []
        has_lead_in = bool(block) and _leads_in(block[0].text)
        items = block[has_lead_in:]
        is_broken = (has_lead_in and block[0].failed) or self._misses_a_step(items)
        if is_broken or all(each.failed for each in items):
            self.lost_steps |= bool(items)
            self.opened_with_lost_steps |= bool(items) and not self.stated()
            for each in block:
                if not each.failed:
                    each.why_not = "its list is not whole"
        return self._offer(block)

    def _misses_a_step(self, items: list[Sentence]) -> bool:
        """Whether a step or a line of code failed. Numbered points with bold headings are steps only in a how-to."""
        steps = [each for each in items if STEP_MARK.match(each.text)]
        are_points = all(_POINT.match(each.text) for each in steps) and not self._asks_how
        is_code = any(each.text.lstrip().startswith("```") for each in items)
        return any(each.failed for each in (items if is_code else [] if are_points else steps))

    def _offer(self, sentences: list[Sentence]) -> list[Sentence]:
        self._waiting += [each for each in sentences if not each.failed]
        if not any(each.verdict.standing == Standing.SUPPORTED for each in self._waiting):
            return []
        ready, self._waiting = self._waiting, []
        return _send(ready)


def _leads_in(text: str) -> bool:
    return text.rstrip().rstrip("*").endswith(":") and not LIST_MARK.match(text)


def _send(sentences: list[Sentence]) -> list[Sentence]:
    for each in sentences:
        each.is_sent = True
    return sentences
