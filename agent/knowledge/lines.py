"""A place as lines: sentences, list items, table rows and code blocks. They are what is picked, cited and checked."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from markdown_it import MarkdownIt

from stores.notes import is_a_limit, limits
from stores.text import count_words, cut_sentences, unwrapped

SHORT_LIST = 170  # words, up to which a list of bullets is read whole, since they may be steps
_markdown = MarkdownIt("commonmark", {"html": False}).disable(["inline", "reference", "code", "lheading"])
_ITEM = re.compile(r"\n(?=[-*] |\d+\. )")
_LEANS_BACK = re.compile(
    r"\W*(?:It|Its|This|That|These|Those|They|Such|Then|Otherwise|However|But|Instead|If (?:so|not)|After that)\b"
)
_QUALIFIES = re.compile(r"\(|\W*(?:However|But|Except|Unless|Note that)\b")  # what stands before it
_BOX = re.compile(r"(?i)\*\*(?:note|info|tip|important|warning|caution|danger|attention):?\*\*")
_STEP = re.compile(r"(?i)(?:step|schritt|paso|passo|étape|etapa|stap) \d")
_NOTE_MARK = re.compile(r"\| [^*|]+\*+ \||[†‡¹²³]")

Kind = Literal["heading", "limit", "sentence", "step", "item", "header", "row", "code"]


@dataclass(frozen=True)
class Line:
    kind: Kind
    text: str  # Markdown, with the space that follows it within its block
    block: int
    under: tuple[int, ...]  # the lines of its headings


@lru_cache(maxsize=2048)
def lines_of(markdown: str) -> tuple[Line, ...]:
    lines, headings = list[Line](), dict[int, int]()
    for number, block in enumerate(_blocks(markdown)):
        if heading := re.fullmatch(r"(#{1,6}) (.+)", block):
            headings = {level: line for level, line in headings.items() if level < len(heading[1])}
            lines.append(Line("heading", heading[2], number, tuple(headings.values())))
            headings[len(heading[1])] = len(lines) - 1
        else:
            lines += [Line(kind, text, number, tuple(headings.values())) for kind, text in _cut(block)]
    return tuple(lines)


def with_needs(lines: Sequence[Line], chosen: Collection[int]) -> set[int]:
    """The chosen lines, and all that they need in order to be true."""
    kept, waiting = set[int](), list(chosen)
    while waiting:
        if (number := waiting.pop()) not in kept:
            kept.add(number)
            waiting += _needs(lines, number, chosen)
    return kept


def as_markdown(lines: Sequence[Line], chosen: Collection[int]) -> str:
    """Word for word. Where prose is left out between two lines, that shows."""
    text, last = "", None
    for number in sorted(chosen):
        line = lines[number]
        if last is not None:
            is_gap = number > last + 1 and lines[last].kind not in ("heading", "limit", "header", "row")
            if line.block != lines[last].block:
                text = text.rstrip() + ("\n\n…\n\n" if is_gap and line.kind == "sentence" else "\n\n")
            elif is_gap and line.kind == "sentence":
                text = f"{text.rstrip()} … "
        text, last = (
            text + (f"**{line.text.replace('**', '')}**" if line.kind == "heading" else line.text),
            number,
        )
    return text.strip()


def block_of(lines: Sequence[Line], block: int) -> list[int]:
    return [number for number, line in enumerate(lines) if line.block == block]


def _needs(lines: Sequence[Line], number: int, chosen: Collection[int]) -> Iterator[int]:
    line, own = lines[number], block_of(lines, lines[number].block)
    yield from line.under
    for other, note in enumerate(lines):
        if note.kind == "limit" and line.under[: len(note.under)] == note.under:
            is_at_the_top = note.block - (lines[note.under[-1]].block if note.under else 0) <= 3
            yield from [other] if is_at_the_top or abs(note.block - line.block) == 1 else []
    if line.kind == "step" or (
        line.kind == "item" and sum(count_words(lines[n].text) for n in own) <= SHORT_LIST
    ):
        yield from own
    if line.kind == "row":
        yield from _around_a_row(lines, number)
    if line.kind == "heading" and _STEP.match(line.text):
        steps = {n for n, each in enumerate(lines) if each.under == line.under and _STEP.match(each.text)}
        yield from (n for n, each in enumerate(lines) if steps.intersection(each.under))
    if line.kind != "heading":
        yield from (n for n in _sentence_at(lines, number + 1) if _QUALIFIES.match(lines[n].text))
    is_sentence, before = line.kind == "sentence", (number if line.kind == "sentence" else own[0]) - 1
    if before >= 0 and lines[before].kind != "heading" and line.kind not in ("heading", "limit"):
        if line.kind == "code" or (is_sentence and _LEANS_BACK.match(line.text)):
            yield from [before] if lines[before].kind == "sentence" else []
        if _announces(lines[before]):
            yield before
    if own[0] and _is_a_label(lines[own[0] - 1]):
        yield own[0] - 1
    if _announces(line):  # what it announces may stand under a heading
        after = (n for n in range(number + 1, len(lines)) if lines[n].kind != "heading")
        first = next(after, number)
        following = [n for n in block_of(lines, lines[first].block) if n > number]
        is_below = lines[first].under[: len(line.under)] == line.under
        yield from following if is_below and set(following).isdisjoint(chosen) else []


def _around_a_row(lines: Sequence[Line], number: int) -> Iterator[int]:
    """Its header, its table's caption, and the note that a star in it points to."""
    header, *rows = block_of(lines, lines[number].block)
    yield from (header, *_sentence_at(lines, header - 1))
    if _NOTE_MARK.search(lines[header].text + lines[number].text):
        yield from (n for n in block_of(lines, lines[rows[-1]].block + 1) if lines[n].kind != "heading")


def _sentence_at(lines: Sequence[Line], number: int) -> list[int]:
    return [number] if 0 <= number < len(lines) and lines[number].kind == "sentence" else []


def _announces(line: Line) -> bool:
    return line.kind == "sentence" and (line.text.rstrip("* \n").endswith((":", "：")) or _is_a_label(line))


def _is_a_label(line: Line) -> bool:
    return line.kind == "sentence" and bool(re.fullmatch(r"\*\*[^*]*[^*.!]\*\*", line.text.strip()))


def _blocks(markdown: str) -> list[str]:
    """A box that limits something is one block, with its label."""
    rows, blocks = markdown.replace("\r", "").split("\n"), list[str]()
    for token in _markdown.parse("\n".join(rows)):
        if token.map and not token.level and token.type != "hr":
            block = "\n".join(rows[slice(*token.map)]).strip()
            is_boxed = blocks and _BOX.fullmatch(blocks[-1]) and token.type == "paragraph_open"
            blocks.append(f"{blocks.pop()}\n\n{block}" if is_boxed and limits(block) else block)
    return blocks


def _cut(block: str) -> Iterator[tuple[Kind, str]]:
    rows = block.split("\n")
    if block.startswith(("```", "~~~")):
        yield "code", block
    elif is_a_limit(block):
        yield "limit", block
    elif len(rows) > 2 and block.startswith("|") and re.match(r"\|[-| :]+$", rows[1]):
        yield "header", f"{rows[0]}\n{rows[1]}\n"
        yield from (("row", f"{row}\n") for row in rows[2:])
    elif _ITEM.match(f"\n{block}"):
        yield from (("step" if block[0].isdigit() else "item", f"{each}\n") for each in _ITEM.split(block))
    elif block.startswith(">"):
        yield "sentence", block
    else:
        yield from (("sentence", each) for each in _sentences(block))


def _sentences(paragraph: str) -> Iterator[str]:
    """None ends within a link, bold words, code or brackets."""
    held = ""
    for piece in cut_sentences(unwrapped(paragraph)):
        held += piece
        is_open = held.count("[") > held.count("]") or held.count("(") > held.count(")")
        if held.strip() and (len(held) > 600 or not (is_open or held.count("**") % 2 or held.count("`") % 2)):
            yield held
            held = ""
    yield from [held] if held.strip() else []
