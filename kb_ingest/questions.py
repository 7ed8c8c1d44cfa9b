"""An FAQ whose questions are bold lines or list items. Each becomes a heading, so that it keeps its own answer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from textwrap import dedent

from kb_ingest.blocks import Block

QUESTION_LEVEL = 7  # under any real heading
_NUMBER = r"(?:\d{1,3}\\?[.)] |Q\d{0,3}[:.] )?"
_ASKED = r"[^\n*?？]{3,200}[?？]"
_OPENING_QUESTION = re.compile(
    rf"{_NUMBER}(?:(\*{{1,3}}){_NUMBER}(?P<bold>[^\n*]{{3,200}}[?？])\1|\*\*Q[:.]\*\* (?P<marked>{_ASKED})"
    rf"|(?P<line>[^\n*.?？]{{3,200}}[?？])(?= *(?:\n|\Z)))\s*(?:(?:\*\*)?A[:.](?:\*\*)? )?"
)
_ITEM = re.compile(r"^(?:- |\d{1,3}\. )", re.MULTILINE)


def with_questions_as_headings(blocks: Sequence[Block]) -> list[Block]:
    """A lone question is a manner of speaking, and is left as it is."""
    parts = [list(_cut(block)) for block in blocks]
    if sum(part.level == QUESTION_LEVEL for each in parts for part in each) < 2:
        return list(blocks)
    cut = [part for each in parts for part in each]
    # A question with no answer under it is one of a list of things to ask.
    return [
        replace(part, kind="prose", level=0)
        if part.level == QUESTION_LEVEL and (following is None or following.kind == "heading")
        else part
        for part, following in zip(cut, [*cut[1:], None], strict=True)
    ]


def _cut(block: Block) -> Iterator[Block]:
    if block.kind == "plain":
        pieces = re.split(r"\n\s*\n", block.text)
    elif block.kind == "prose" and _ITEM.match(block.text):
        pieces = _ITEM.split(block.text)[1:]
    else:
        pieces = [block.text] if block.kind == "prose" else []
    questions = [_OPENING_QUESTION.match(piece) for piece in pieces]
    is_an_faq = any(questions) if block.kind == "plain" else bool(questions) and all(questions)
    if not is_an_faq or (len(pieces) > 1 and all(q and q.end() == len(q.string) for q in questions)):
        yield block
        return
    for piece, question in zip(pieces, questions, strict=True):
        if question:
            asked = question["bold"] or question["marked"] or question["line"]
            yield Block("heading", asked.strip(), block.page, QUESTION_LEVEL)
            first, _, rest = piece[question.end() :].partition("\n")
            piece = f"{first}\n{dedent(rest)}"
        if piece.strip():
            yield replace(block, text=piece.strip())
