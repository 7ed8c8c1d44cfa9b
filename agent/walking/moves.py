"""The moves that a message can make in a procedure, and which kind its words suggest."""

import re
from asyncio import to_thread
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from agent.language.classifier import trained_on
from agent.plan.gate import LIKELY, WORDING
from agent.procedures.runs import Passed
from agent.walking.understanding import Understanding
from stores.errors import IndexUnavailable
from stores.index import Index

EXAMPLES = Path(__file__).with_suffix(".toml")
GIVE_UP, CHANGE, WAIT, ANSWER = "give_up", "change", "wait", "answer"
FIRM = 0.5


@dataclass(frozen=True)
class Move:
    """With nothing set, the question is only put again."""

    answers: Sequence[Passed] = ()  # to the question, or to earlier ones
    is_tapped: bool = False  # so it need not be shown back
    reopens: int | None = None  # the earlier question that is to be asked again
    consent: bool | None = None  # to an action
    gives_up: bool = False
    is_a_miss: bool = False
    unlisted: str = ""  # a number or a code that none of the rows has
    rivals: Sequence[Passed] = ()  # the readings of an answer that has several
    asides: Sequence[str] = ()  # questions that come with it


async def kind_of(text: str, index: Index, understanding: Understanding) -> str:
    """Giving up loses all their answers, so it takes more certainty, in the whole or in one clause."""
    try:
        whole, *clauses = await to_thread(_classified, text, index)
    except IndexUnavailable:
        return ANSWER
    kind, score = whole
    is_firm = kind != CHANGE and any(
        each == GIVE_UP and firmness >= FIRM for each, firmness in (whole, *clauses)
    )
    if is_firm or understanding.takes_back(text):
        return GIVE_UP
    if kind != GIVE_UP:
        return kind if score >= LIKELY else ANSWER
    interpreter = understanding.interpreter
    return (
        GIVE_UP if interpreter and await interpreter.gives_up(understanding.scene.context, text) else ANSWER
    )


def _classified(text: str, index: Index) -> list[tuple[str, float]]:
    clauses = [each for each in re.split(r"[,.;!]\s+", text[:300]) if len(each.split()) > 1]
    return list(map(trained_on(EXAMPLES, index.embedder(), WORDING).best, [text, *clauses]))
