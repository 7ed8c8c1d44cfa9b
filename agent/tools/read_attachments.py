"""The lines of a customer's files that bear on their question."""

import re
from asyncio import to_thread
from collections.abc import Sequence

from agent.context import Context
from agent.evidence import READ_ATTACHMENTS, Call, Evidence, Result
from agent.steps import Step
from stores.scoring import bm25
from stores.text import sentences, shorten, terms

LINE_CHARACTERS = 300
PROSE = (".pdf", ".md")  # whose lines are wrapped; in other files, a line is a record
# How programs mark a failure, plainest first: a log level, a level in lower case, and any trace of one.
_FAILURE_MARKS = (
    re.compile(r"\b(?:FATAL|PANIC|CRIT(?:ICAL)?|SEVERE|ERR(?:OR)?)\b"),
    re.compile(r"(?i)\b(?:fatal|panic|critical)\b|(?:error|exception)\b"),
    re.compile(r"(?i)\berr|fail|denied"),
)


class ReadAttachments(Step):
    tool = READ_ATTACHMENTS
    is_asked_about: bool
    lines: int = 3  # of each file

    def call(self) -> Call:
        return Call(self.tool, {})


async def read_attachments(context: Context, step: ReadAttachments) -> Result:
    found = await to_thread(bearing_lines, context.text, context.window.attachments, step)
    return Result(step.call(), found, succeeded=bool(found))


def bearing_lines(
    question: str, attachments: Sequence[tuple[str, str]], step: ReadAttachments
) -> list[Evidence]:
    """The lines of each file that share words with the question, and the one that reports the worst failure."""
    found, wanted = [], set(terms(question))
    for name, text in attachments:
        lines = _lines(name, text)
        matches = bm25(wanted, {line: terms(line) for line in lines})
        if not (lines and (step.is_asked_about or any(matches.values()))):
            continue
        gravity = {line: _gravity(line) for line in lines}
        ranked = sorted(lines, key=lambda line: (-matches[line], -gravity[line]))
        if step.is_asked_about:
            ranked.insert(0, max(ranked, key=gravity.__getitem__))
        else:
            ranked = [line for line in ranked if matches[line] or gravity[line]]
        chosen = set(list(dict.fromkeys(ranked))[: step.lines])
        found.append(Evidence("attachment", "\n".join(filter(chosen.__contains__, lines)), name))
    return found


def _lines(name: str, text: str) -> list[str]:
    records = sentences(text) if name.lower().endswith(PROSE) else map(str.strip, text.splitlines())
    pieces = (
        piece
        for record in records
        for piece in (sentences(record) if len(record) > LINE_CHARACTERS else [record])
    )
    return list(dict.fromkeys(shorten(piece, LINE_CHARACTERS) for piece in pieces if piece))


def _gravity(line: str) -> int:
    return next((len(_FAILURE_MARKS) - n for n, mark in enumerate(_FAILURE_MARKS) if mark.search(line)), 0)
