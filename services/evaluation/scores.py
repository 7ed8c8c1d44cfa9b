"""From results to figures, each with its 95% interval."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean, median
from typing import Any

from services.evaluation.marking import Mark
from services.evaluation.questions import Label, Question, known_as

Z = 1.96
RESAMPLES = 1000
WANTED = {  # by label: the rate that it counts towards, and the marks that are right
    Label.ANSWER: ("correctness", [Mark.RIGHT]),
    Label.DECLINE: ("abstention", [Mark.DECLINED, Mark.OFFERED, Mark.HANDED_OVER]),
    Label.ASK_BACK: ("clarification", [Mark.ASKED_BACK, Mark.OFFERED]),
    Label.HAND_OVER: ("handoff", [Mark.HANDED_OVER]),
}
RATES = {
    "retrieval": "Right document found",
    "correctness": "Answered correctly",
    "abstention": "Declined when it should",
    "clarification": "Asked back when it should",
    "handoff": "Handed over when it should",
}
AMOUNTS = {
    "tokens": "Uncached prompt tokens, mean",
    "cost": "Cost per 1,000 answers, $",
    "first_word": "Seconds to first word, median",
    "latency": "Seconds per answer, median",
}

Row = tuple[Question, dict[str, Any]]


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    count: int

    def text(self, metric: str) -> str:
        value, low, high = (
            f"{each:.0%}" if metric in RATES else f"{each:,.0f}" if each >= 100 else f"{each:.3g}"
            for each in (self.value, self.low, self.high)
        )
        return f"{value} ({low}–{high})"


def is_wanted(question: Question, mark: Mark) -> bool:
    return mark in WANTED[question.label][1]


def judge(question: Question, result: dict[str, Any]) -> dict[str, bool]:
    """The rates that this question counts towards, and whether it was right by each."""
    marks = {}
    if question.label == Label.ANSWER and question.documents:
        found = known_as(result["retrieved"])
        marks["retrieval"] = any(name.casefold() in found for name in question.documents)
    if question.label != Label.ANSWER or question.answer or question.must_contain:
        marks[WANTED[question.label][0]] = is_wanted(question, result["mark"])
    return marks


def score(rows: Sequence[Row]) -> dict[str, Estimate]:
    marks, results = [judge(*row) for row in rows], [result for _, result in rows]
    rates = {metric: [each[metric] for each in marks if metric in each] for metric in RATES}
    usages = [result["usage"] for result in results]
    scores = {metric: rate(outcomes) for metric, outcomes in rates.items() if outcomes} | {
        "tokens": resampled([each["prompt_tokens"] - each["cached_tokens"] for each in usages], fmean),
        "cost": resampled([each["cost"] * 1000 for each in usages], fmean),
        "first_word": resampled([result["first_word_seconds"] for result in results], median),
        "latency": resampled([result["seconds"] for result in results], median),
    }
    if any(each["unpriced_calls"] for each in usages):
        del scores["cost"]
    return scores


def rate(outcomes: Sequence[bool]) -> Estimate:
    """Wilson's interval, which stays honest with few questions."""
    count, share = len(outcomes), fmean(outcomes)
    centre = share + Z**2 / (2 * count)
    margin = Z * math.sqrt(share * (1 - share) / count + Z**2 / (4 * count**2))
    low, high = ((centre + sign * margin) / (1 + Z**2 / count) for sign in (-1, 1))
    return Estimate(share, max(low, 0), min(high, 1), count)


def resampled(values: Sequence[float], statistic: Callable[[Sequence[float]], float]) -> Estimate:
    chance = random.Random(0)
    spread = sorted(statistic(chance.choices(values, k=len(values))) for _ in range(RESAMPLES))
    return Estimate(statistic(values), spread[RESAMPLES // 40], spread[-RESAMPLES // 40], len(values))
