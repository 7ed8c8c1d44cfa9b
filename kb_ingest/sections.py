"""A document's blocks as sections, each under its headings, and their chunks, which are matched."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, islice
from typing import TypeVar

from semantic_text_splitter import TextSplitter

from kb_ingest.blocks import Block
from kb_ingest.chunks import Chunker
from kb_ingest.outline import Outline
from kb_ingest.parsers.parsed import title_from_name
from stores.errors import Unreadable
from stores.text import count_words, shorten

SECTION_WORDS = 300
SECTION_CHARACTERS = 6000  # up to which steps and code stay whole
HEADING_CHARACTERS = 200
LEAD_IN_CHARACTERS = 200
MAX_CHUNKS = 50_000
TOO_MANY_CHUNKS = f"Too large: it makes over {MAX_CHUNKS:,} chunks. Split the file."

Item = TypeVar("Item")


@dataclass(frozen=True)
class Piece:
    text: str
    page: int | None


@dataclass(frozen=True)
class Passage:
    """Blocks that stay together, and their chunks."""

    page: int | None
    text: str
    chunks: list[Piece]


@dataclass(frozen=True)
class Section(Passage):
    title: str
    path: tuple[str, ...]
    is_signpost: bool = False  # it says what the page is about, and holds no answer

    @property
    def headings(self) -> str:
        return shorten(" › ".join(self.path), HEADING_CHARACTERS)


def sections(name: str, outline: Outline, count_tokens: Callable[[str], int]) -> Iterator[Section]:
    chunker, total = Chunker(count_tokens), 0
    for title, blocks in _by_title(outline.title or title_from_name(name), outline.blocks):
        for path, under in _by_heading(title, blocks):
            for is_signpost, own in _signposts_apart(under):
                for group in _packed(_passages(own, chunker), lambda passage: _size(passage.text)):
                    chunks = [piece for passage in group for piece in passage.chunks]
                    if (total := total + len(chunks)) > MAX_CHUNKS:
                        raise Unreadable(TOO_MANY_CHUNKS)
                    if chunks:
                        text = "\n\n".join(passage.text for passage in group)
                        yield Section(group[0].page, text, chunks, title, path, is_signpost)


def _signposts_apart(blocks: list[Block]) -> Iterator[tuple[bool, list[Block]]]:
    """A table of contents goes, with its lead-in. Other links go only if there is nothing beside them."""
    kinds = [
        following.kind
        if following and following.kind in ("links", "contents") and _labels(block)
        else block.kind
        for block, following in zip(blocks, [*blocks[1:], None], strict=True)
    ]
    signposts = {"contents", *(["links"] if set(kinds) <= {"links", "contents"} else [])}
    for is_signpost in (False, True):
        if own := [
            block for block, kind in zip(blocks, kinds, strict=True) if (kind in signposts) == is_signpost
        ]:
            yield (
                is_signpost,
                [replace(b, kind="prose") if b.kind in ("links", "contents") else b for b in own],
            )


def _labels(block: Block) -> bool:
    """Whether it is one sentence that announces what follows, or a label in bold."""
    is_one_sentence = block.kind == "prose" and not re.search(r"[.!?]\s", block.text)
    return is_one_sentence and (_leads_in(block.text) or bool(re.fullmatch(r"\*\*[^*.]+\*\*", block.text)))


def _by_title(title: str, blocks: list[Block]) -> Iterator[tuple[str, list[Block]]]:
    for is_title, run in groupby(blocks, lambda block: block.kind == "title"):
        if is_title:
            title = list(run)[-1].text
        else:
            yield shorten(title, HEADING_CHARACTERS), list(run)


def _by_heading(title: str, blocks: list[Block]) -> Iterator[tuple[tuple[str, ...], list[Block]]]:
    headings: dict[int, str] = {}
    under: list[Block] = []
    last = Block("heading", "")
    for block in [*blocks, Block("heading", "", level=1)]:
        if block.kind != "heading":
            under.append(block)
            continue
        goes_deeper = block.level > last.level and bool(block.text)
        is_alone = not under and not goes_deeper
        if (is_alone and _says_something(last)) or len(last.text) > HEADING_CHARACTERS:
            under.insert(0, replace(last, kind="plain"))
        # "Here is how:" above the first of some subheadings is said under that one.
        if not (goes_deeper and len(under) == 1 and under[0].kind == "prose" and _leads_in(under[0].text)):
            if under:
                yield tuple(text for text in headings.values() if text not in ("", title)), under
            under = []
        headings = {level: text for level, text in headings.items() if level < block.level}
        headings[block.level], last = shorten(block.text, HEADING_CHARACTERS + 1), block


def _says_something(heading: Block) -> bool:
    """Whether a heading with no text under it is content, as on many slides. A label such as "Preview" is not."""
    is_label = heading.level > 1 and heading.text.isascii() and heading.text.rstrip(":").isalpha()
    return bool(heading.text) and not is_label


def _leads_in(text: str) -> bool:
    return text.rstrip("*").endswith(":") and len(text) < LEAD_IN_CHARACTERS


def _passages(blocks: list[Block], chunker: Chunker) -> Iterator[Passage]:
    def passage(page: int | None, text: str, chunks: Iterable[str]) -> Passage:
        worded = (Piece(each, page) for each in chunks if re.search(r"\w", each))
        return Passage(page, text, list(islice(worded, MAX_CHUNKS + 1)))

    runs = [list(run) for _, run in groupby(blocks, lambda block: (block.kind, block.page))]
    caption = ""
    for run, following in zip(runs, [*runs[1:], None], strict=True):
        kind, page, texts = run[0].kind, run[0].page, [block.text for block in run]
        if kind == "table":
            for table in texts:
                for part in _table_parts(table):
                    chunks = chunker.table(part, caption)
                    if len(part) <= SECTION_CHARACTERS:
                        yield passage(page, caption + part, chunks)
                    else:  # too wide to hand on, so its named cells are the text
                        yield from (passage(page, chunk, [chunk]) for chunk in chunks)
                caption = ""
            continue
        if following and following[0].kind == "table" and chunker.is_short(texts[-1]):
            caption = f"{texts.pop()}\n\n"
        if kind == "prose":
            for text in _prose_parts(texts):
                yield passage(page, text, chunker.prose(text))
            continue
        for text in texts:  # plain text is chunked first, and cut into sections where its chunks end
            for group in _packed(chunker.plain(text), lambda chunk: _size(chunk[1])):
                whole = text[group[0][0] : group[-1][0] + len(group[-1][1])]
                yield passage(page, whole, (chunk for _, chunk in group))


def _prose_parts(blocks: list[str]) -> Iterator[str]:
    joined: list[str] = []
    for block in (part for whole in blocks for part in _block_parts(whole)):
        if joined and _leads_on(joined[-1]) and len(joined[-1]) < SECTION_CHARACTERS:
            joined[-1] += f"\n\n{block}"  # a lead-in stays with what it announces
        else:
            joined.append(block)
    return ("\n\n".join(group) for group in _packed(joined, _size))


def _leads_on(text: str) -> bool:
    """It ends at a colon, or at the label of a tab or a box."""
    return text.rstrip("*").endswith(":") or bool(re.fullmatch(r"\*\*[^*]+\*\*", text.rpartition("\n")[2]))


def _block_parts(block: str) -> list[str]:
    """A block that alone is too long is cut too: code between lines, a list between items."""
    if len(block) <= SECTION_CHARACTERS and not block.startswith("- "):
        return [block]
    if code := re.fullmatch(r"((`{3,}).{0,100})\n([\s\S]*)\n\2", block):
        parts = TextSplitter(SECTION_CHARACTERS, trim=False).chunks(code[3])
        return ["\n".join([code[1], part.strip("\n"), code[2]]) for part in parts]
    items = _packed(re.split(r"\n(?=- |\d+\. )", block), _size)
    return [part for group in items for part in TextSplitter(SECTION_CHARACTERS).chunks("\n".join(group))]


def _table_parts(table: str) -> list[str]:
    names, dashes, *rows = table.split("\n")
    # Never more header than rows, or a very wide table would be stored many times over.
    header = _size(f"{names}\n{dashes}")
    groups = _packed(rows, _size, max(1 - header, header))
    return ["\n".join([names, dashes, *group]) for group in groups] or [table]


def _size(text: str) -> float:
    """As a share of what one section may hold."""
    return max(count_words(text) / SECTION_WORDS, (len(text) + 2) / SECTION_CHARACTERS)


def _packed(items: Iterable[Item], size_of: Callable[[Item], float], room: float = 1) -> Iterator[list[Item]]:
    group: list[Item] = []
    used = 0.0
    for item in items:
        if group and used + size_of(item) > room:
            yield group
            group, used = [], 0
        group.append(item)
        used += size_of(item)
    if group:
        yield group
