"""The lines of a place that answer a question, as a good colleague would paste them."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import groupby

from agent.knowledge.lines import Line, block_of, lines_of, with_needs
from agent.knowledge.query import Query
from agent.knowledge.sentence_vectors import sentence_vectors
from agent.knowledge.variants import named_in, variants_of
from stores.embeddings import Embedder
from stores.errors import IndexUnavailable
from stores.knowledge_index import wording_of
from stores.scoring import bm25
from stores.text import count_words, terms

WORDS = 100
MOST_WORDS = 180  # only where less would leave out a rule or a remedy, or be too slight
SLIGHT, SCANT = 0.8, 0.15  # of its room
WORDING = 0.25  # the weight of the question's words, beside its meaning
HEADING = 0.3  # the share of its headings in a line's worth
ECHO = 0.5  # against what only repeats the title
AS_GOOD = 0.06  # the distance in worth within which other rows come with the best
MOST_EMBEDDED = 24  # lines
MOST_ROWS = 3


def pick_lines(
    embedder: Embedder, query: Query, markdown: str, title: str, words: int = WORDS, seen: str = ""
) -> set[int]:
    """Numbers in `lines_of(markdown)`: one run around the best line, since a gap could drop a step or an exception.

    Lines that are in `seen` are not picked again.
    """
    lines = lines_of(markdown)
    worth = {
        n: each
        for n, each in _worth(embedder, query, lines, title).items()
        if lines[n].text.strip() not in seen
    }
    if not worth:
        return set() if seen else set(range(len(lines)))
    best = max(worth, key=worth.__getitem__)

    def size(numbers: Collection[int]) -> int:
        return sum(_length(lines[n].text) for n in with_needs(lines, numbers))

    block = block_of(lines, lines[best].block)
    if lines[best].kind == "row" and size(block) > words:
        rows = sorted(worth.keys() & block, key=lambda n: -worth[n])[:MOST_ROWS]
        return with_needs(lines, [n for n in rows if worth[n] >= worth[best] - AS_GOOD])
    most = words * MOST_WORDS / WORDS
    # A line under no heading speaks for the whole place, as a symptom does, and the remedy may be anywhere in it.
    if not lines[best].under and size(worth) <= most:
        return with_needs(lines, worth)
    chosen = set(block) if size(block) <= most else {best}
    # What stands late under a heading is often an exception, which misleads without its rule.
    opening = [n for n in _before(lines, best) if n in worth]
    chosen.update(opening if size({*chosen, *opening}) <= most else ())
    for beside in (_after(lines, best, worth, query), opening):
        for piece in _pieces(lines, [n for n in beside if n in worth.keys() - chosen]):
            is_slight = size(chosen) < words * SLIGHT and piece[0] > best
            if size({*chosen, *piece}) > (most if is_slight else words):
                break
            chosen.update(piece)
    # A line or two may only resemble the answer, and leave room for the next likeliest part of the place.
    elsewhere = [n for n in worth if lines[n].under != lines[best].under and n not in chosen]
    if elsewhere and size(chosen) < words * SCANT:
        next_best = max(elsewhere, key=worth.__getitem__)
        rival = [n for n in worth if lines[n].under == lines[next_best].under]
        chosen.update(rival if size({*chosen, *rival}) <= words else ())
    return with_needs(lines, chosen)


@lru_cache(maxsize=4096)  # a place is gone through twice in a turn, and many turns find the same
def _terms(text: str) -> tuple[str, ...]:
    return tuple(terms(text))


@lru_cache(maxsize=4096)
def _length(line: str) -> int:
    return count_words(wording_of(line))


def _after(lines: Sequence[Line], best: int, allowed: Collection[int], query: Query) -> list[int]:
    """The rest of its section, for a symptom is followed by its remedy: from the subsection most like the question."""
    under = lines[best].under
    rest = [n for n in allowed if n > best and lines[n].under[: len(under)] == under]

    def words_shared(heading: int) -> int:
        text = " ".join(line.text for n, line in enumerate(lines) if heading in (n, *line.under))
        return len(query.weights.keys() & terms(wording_of(text)))

    subheadings = dict.fromkeys(lines[n].under[len(under)] for n in rest if lines[n].under != under)
    start = max(subheadings, key=words_shared, default=0)
    return [n for n in rest if lines[n].under == under or n > start]


def _before(lines: Sequence[Line], best: int) -> list[int]:
    return [
        n for n in reversed(range(best)) if lines[n].under == lines[best].under and lines[n].kind != "heading"
    ]


def _pieces(lines: Sequence[Line], numbers: list[int]) -> Iterator[list[int]]:
    """Whole blocks, but a long one line by line."""
    for block, run in groupby(numbers, lambda n: lines[n].block):
        own, whole = list(run), [lines[n] for n in block_of(lines, block)]
        is_long = whole[0].kind != "header" and sum(count_words(line.text) for line in whole) > WORDS
        yield from ([n] for n in own) if is_long else [own]


def _worth(embedder: Embedder, query: Query, lines: Sequence[Line], title: str) -> dict[int, float]:
    """Of each line that could be the answer. The less a question adds to the title, the more it wants the top."""
    in_title = set(terms(title))
    general = 1 / (1 + sum(weight for term, weight in query.weights.items() if term not in in_title))
    echo = ECHO * (1 - general)
    texts = texts_of(lines)
    words = [_terms(text) for text in texts]
    by_words = list(bm25(query.weights, {str(n): each for n, each in enumerate(words)}).values())
    scores = [WORDING * each / (max(by_words) or 1) for each in by_words]
    if query.vector is not None:
        with suppress(IndexUnavailable):
            # The page's subject has been matched already. What else is asked tells its lines apart.
            [subject] = sentence_vectors(embedder, [title])
            asked = query.vector - echo * float(query.vector @ subject) * subject
            read = sorted(range(len(lines)), key=lambda n: -scores[n])[:MOST_EMBEDDED]
            for n, vector in zip(read, sentence_vectors(embedder, [texts[n] for n in read]), strict=True):
                scores[n] += float(vector @ asked)
    others = _other_variants(query.text, lines)
    return {
        n: (1 - HEADING) * scores[n]
        + HEADING * max(scores[each] for each in line.under or [n])
        - echo * len(in_title.intersection(words[n])) / (len(set(words[n])) + 1)
        - general * n / len(lines)
        for n, line in enumerate(lines)
        if line.kind not in ("heading", "header", "limit") and others.isdisjoint(line.under)
    }


def texts_of(lines: Sequence[Line]) -> list[str]:
    """As they are compared with a question."""
    return [wording_of(_as_read(lines, line)).strip() for line in lines]


def _as_read(lines: Sequence[Line], line: Line) -> str:
    """A row's cells mean little without their columns' names."""
    if line.kind != "row":
        return line.text
    names = lines[block_of(lines, line.block)[0]].text.partition("\n")[0]
    cells = zip(names.strip("| ").split("|"), line.text.strip("| \n").split("|"), strict=False)
    return ", ".join(f"{name.strip()}: {cell.strip()}" for name, cell in cells)


def _other_variants(question: str, lines: Sequence[Line]) -> set[int]:
    """The headings for another system, plan or model than the one that the customer names."""
    others = set[int]()
    headings = [n for n, line in enumerate(lines) if line.kind == "heading"]
    for parent in {lines[n].under for n in headings}:
        numbers = {lines[n].text: n for n in headings if lines[n].under == parent}
        texts = {text: "".join(each.text for each in lines if n in each.under) for text, n in numbers.items()}
        if named := named_in(question, list(texts)):
            others |= {numbers[each] for each in variants_of(named, texts) if each != named}
    return others
