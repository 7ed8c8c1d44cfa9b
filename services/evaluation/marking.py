"""Whether a reply is right. `frontdesk eval` and the benchmark of answers both mark with this."""

import re
from collections.abc import Callable
from enum import StrEnum
from typing import Any

from agent.language.markup import without_markup
from services.evaluation.questions import Label, Question
from stores.text import normalise, sentences, shorten

MOST_WORDS = 200  # in a longer reply, the customer would still have to look for the answer

# Sends a body to POST /v1/checks.
Check = Callable[[dict[str, Any]], Any]


class Mark(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    DECLINED = "declined"
    OFFERED = "offered choices"
    ASKED_BACK = "asked back"
    HANDED_OVER = "handed over"
    ANSWERED = "answered"  # and there is nothing to compare it with


def without_an_answer(outcome: str, awaits: str | None) -> Mark | None:
    if awaits == "choice":
        return Mark.OFFERED
    if outcome == "abstained":
        return Mark.DECLINED
    if outcome in ("escalated", "with_human"):
        return Mark.HANDED_OVER
    return Mark.ASKED_BACK if awaits == "clarification" else None


def mark(question: Question, result: dict[str, Any], check: Check) -> Mark:
    if given := without_an_answer(result["outcome"], result.get("awaits")):
        return given
    reply = result["answer"]
    if question.label != Label.ANSWER or len([word for word in reply.split() if word != ">"]) > MOST_WORDS:
        return Mark.WRONG
    if question.must_contain:
        reply = _without_echoes(reply, question.question)
        is_right = all(any(_has(reply, each) for each in choices) for choices in question.must_contain)
    elif question.answer:
        is_right = _has(reply, question.answer) or _agrees(question, reply, check)
    else:
        return Mark.ANSWERED
    return Mark.RIGHT if is_right else Mark.WRONG


def _without_echoes(reply: str, question: str) -> str:
    """A reply quotes the part of a message that it cannot answer."""
    return re.sub(
        "“([^“”]+)”", lambda quoted: "" if _has(question, quoted[1].rstrip("?")) else quoted[0], reply
    )


def _has(reply: str, phrase: str) -> bool:
    return normalise(without_markup(phrase)).rstrip(".") in normalise(without_markup(reply))


def _agrees(question: Question, reply: str, check: Check) -> bool:
    """Whether the reply supports half of the reference answer, or a long reference supports half of the reply."""

    def is_supported(text: str, source: str) -> bool:
        draft = " ".join(map(without_markup, sentences(shorten(text, 2000))[:20]))
        checked = check({"question": question.question, "passages": [source[:20_000]], "draft": draft})
        return len(checked["text"]) * 2 >= len(draft) > 0

    is_long = len(sentences(question.answer)) > 2
    unquoted = "\n".join(line.removeprefix(">") for line in reply.splitlines())
    return is_supported(question.answer, unquoted) or (is_long and is_supported(unquoted, question.answer))
