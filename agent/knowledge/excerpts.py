"""The part of a section that fits a budget. Lists and tables stay whole for as long as they can."""

import re
from collections.abc import Callable, Sequence

from agent.knowledge.query import keywords
from agent.language.markup import LIST_MARK
from stores.scoring import bm25, rescale
from stores.text import cut_sentences, shorten, terms

IN_THE_MATCH = 0.6  # the head start of what the search matched, over what only shares the question's words
AS_GOOD_A_ROW = 0.8
_BLOCK = re.compile(r"(?ms)^```.*?^```$|(?:^[^\n]*\S[^\n]*\n?)+")

Measure = Callable[[str], int]


def excerpt(text: str, question: str, room: int, size_of: Measure = len, *, matched: str = "") -> str:
    """The best block, then those after it, then those before. `matched` is the chunk that was found."""
    if size_of(text) <= room:
        return text
    for pieces, joint in ((_blocks(text), "\n\n"), (text.splitlines(), "\n"), (cut_sentences(text), "")):
        pieces = [piece for piece in pieces if piece.strip()]
        if joint == "\n" and (rows := _table_rows(pieces, question, room, size_of)):
            return rows
        if len(pieces) > 1:
            best = _best(pieces, question, matched)
            if size_of(pieces[best]) > room:
                return excerpt(pieces[best], question, room, size_of, matched=matched)
            return joint.join(_around(pieces, best, room, size_of)).strip()
    return shorten(text, len(text) * room // size_of(text))


def _blocks(text: str) -> list[str]:
    """A lead-in is joined to what it announces, and a list's items to each other."""
    blocks: list[str] = []
    for block in (found.rstrip() for found in _BLOCK.findall(text)):
        last_line = blocks[-1].rpartition("\n")[2] if blocks else ""
        goes_on = block.startswith(" ") or (LIST_MARK.match(block) and LIST_MARK.match(last_line))
        if blocks and (goes_on or last_line.rstrip("*").endswith(":")):
            blocks[-1] += f"\n\n{block}"
        else:
            blocks.append(block)
    return blocks if len(blocks) > 1 else [text]


def _matches(pieces: Sequence[str], question: str) -> list[float]:
    words = {str(place): terms(piece) for place, piece in enumerate(pieces)}
    return list(rescale(bm25(set(keywords(question)), words) | {"": 0}).values())[:-1]


def _best(pieces: Sequence[str], question: str, matched: str) -> int:
    worth = [
        match + IN_THE_MATCH * (piece[:40] in matched or piece[-40:] in matched)
        for piece, match in zip(pieces, _matches(pieces, question), strict=True)
    ]
    return worth.index(max(worth))


def _around(pieces: Sequence[str], best: int, room: int, size_of: Measure) -> Sequence[str]:
    start, end, used = best, best + 1, size_of(pieces[best])
    while end < len(pieces) and used + size_of(pieces[end]) <= room:
        end, used = end + 1, used + size_of(pieces[end])
    while start and used + size_of(pieces[start - 1]) <= room:
        start, used = start - 1, used + size_of(pieces[start - 1])
    return pieces[start:end]


def _table_rows(lines: Sequence[str], question: str, room: int, size_of: Measure) -> str:
    """Of a table that is too long: its header, and the rows that match best. Empty if this is no table."""
    rule = next((place for place, line in enumerate(lines) if re.match(r"\| ?:?---", line)), 0)
    if not rule or not (rows := lines[rule + 1 :]):
        return ""
    matches = _matches(rows, question)
    used, kept = size_of("\n".join(lines[: rule + 1])), set[int]()
    for place in sorted(range(len(rows)), key=lambda place: -matches[place]):
        used += size_of(rows[place])
        if kept and (used > room or matches[place] < AS_GOOD_A_ROW * max(matches)):
            break
        kept.add(place)
    return "\n".join([*lines[: rule + 1], *(rows[place] for place in sorted(kept))])
