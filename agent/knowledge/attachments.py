"""The lines of a customer's files that bear on their question."""

import re
from collections.abc import Sequence

from agent.evidence import READ_ATTACHMENTS, Call, Evidence, Step
from agent.language.about_files import is_about_a_file
from stores.errors import IndexUnavailable
from stores.index import Index
from stores.scoring import bm25
from stores.text import sentences, shorten, terms

ATTACHMENT_LINES = 3
LINE_CHARACTERS = 300
PROSE = (".pdf", ".md")  # whose lines are wrapped; in other files, a line is a record
# How programs mark a failure, plainest first: a log level, a level in lower case, and any trace of one.
_FAILURE_MARKS = (
    re.compile(r"\b(?:FATAL|PANIC|CRIT(?:ICAL)?|SEVERE|ERR(?:OR)?)\b"),
    re.compile(r"(?i)\b(?:fatal|panic|critical)\b|(?:error|exception)\b"),
    re.compile(r"(?i)\berr|fail|denied"),
)


def read_attachments(question: str, attachments: Sequence[tuple[str, str]], index: Index) -> Step:
    """The lines of each file that share words with the question, and the one that reports the worst failure."""
    try:
        is_asked_about = is_about_a_file(index.embedder(), question)
    except IndexUnavailable:
        is_asked_about = True  # the articles cannot be searched either, so the files are all there is
    found, wanted = [], set(terms(question))
    for name, text in attachments:
        lines = _lines(name, text)
        matches = bm25(wanted, {line: terms(line) for line in lines})
        if not (lines and (is_asked_about or any(matches.values()))):
            continue
        gravity = {line: _gravity(line) for line in lines}
        bearing = [line for line in lines if matches[line] or gravity[line]]
        best = sorted(bearing, key=lambda line: (-matches[line], -gravity[line])) or lines
        worst = max(best, key=gravity.__getitem__)
        chosen = list(dict.fromkeys([worst, *best] if is_asked_about else best))[:ATTACHMENT_LINES]
        found.append(Evidence("attachment", "\n".join(chosen), name))
    return Step(Call(READ_ATTACHMENTS, {}), found, succeeded=bool(found))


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
