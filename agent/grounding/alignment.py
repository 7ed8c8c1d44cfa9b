"""Holding a statement to the evidence lines nearest to it. Figures, codes, links and negation must agree there."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from agent.evidence import Evidence
from agent.grounding.speech import GLUE
from agent.language.claims import Claim, Figure, clauses, neighbours, read_claim
from stores.embeddings import Embedder
from stores.text import sentences

MOST_LINES = 4
COVERED = 0.6  # the share of a sentence's words that its lines must hold
COVERED_IF_CLOSE, CLOSE = 0.3, 0.62  # a paraphrase may hold fewer, at this cosine
CLAUSE_COVERED = 0.3
_RESTRICTION = re.compile(r"(?i)(?<!not )(?<!-)\bonly (?:when|if|for|after|available|appl\w+|valid)\b")
_CONDITION = re.compile(r"(?i)\b(?:only|unless|except|solely|exclusive\w*|must|requir\w+|if)\b")


@dataclass(frozen=True)
class Line:
    text: str
    claim: Claim
    context: Claim  # its headings, and its table's header
    source: Evidence

    def shares(self, words: frozenset[str]) -> int:
        return len(words & (self.claim.words | self.context.words))


@dataclass(frozen=True)
class Alignment:
    lines: Sequence[Line]
    fault: str = ""


def lines_of(item: Evidence) -> list[Line]:
    texts = sentences(item.whole)
    header = next((text for text in texts if text.startswith("|")), "")
    return [
        Line(
            text, read_claim(text), read_claim(f"{item.label} {header if text.startswith('|') else ''}"), item
        )
        for text in texts
    ]


def align(sentence: str, lines: Sequence[Line], embedder: Embedder, free: frozenset[str]) -> Alignment:
    """`free` are words that need no source, such as the company's name."""
    claim = read_claim(sentence)
    words = (claim.words - GLUE - free) or claim.words
    nearest = _cover(claim, words, lines)
    known = frozenset().union(*(line.claim.words | line.context.words for line in lines))
    fault = (
        _exact_fault(sentence, lines)
        or ("a name is in no source" if claim.names - known - free - GLUE else "")
        or _coverage_fault(sentence, words, nearest, known | GLUE | free, embedder)
        or _negation_fault(sentence, lines)
        or _restriction_fault(sentence, nearest)
    )
    return Alignment(nearest, fault)


def holds_exact_parts(sentence: str, lines: Sequence[Line]) -> bool:
    """All that can be asked of a translation or a question: its figures, codes and links are somewhere."""
    claim, sources = read_claim(sentence), [part for line in lines for part in (line.claim, line.context)]
    figures = [figure for source in sources for figure in source.figures]
    return (
        all(any(map(figure.agrees_with, figures)) for figure in claim.figures)
        and claim.codes <= {code for source in sources for code in source.codes}
        and claim.links <= {link for source in sources for link in source.links}
    )


def _cover(claim: Claim, words: frozenset[str], lines: Sequence[Line]) -> list[Line]:
    """The few lines that together hold the most of it."""
    chosen: list[Line] = []
    left, figures = words | claim.codes | claim.links, set(claim.figures)

    def gain(line: Line) -> tuple[int, int]:
        held = line.claim.words | line.claim.codes | line.claim.links
        agreeing = sum(any(map(figure.agrees_with, line.claim.figures)) for figure in figures)
        return len(left & (held | line.context.words)) + agreeing, len(words & held)

    while lines and len(chosen) < MOST_LINES and gain(best := max(lines, key=gain))[0]:
        chosen.append(best)
        left -= best.claim.words | best.context.words | best.claim.codes | best.claim.links
        figures = {figure for figure in figures if not any(map(figure.agrees_with, best.claim.figures))}
    return chosen


def _exact_fault(sentence: str, lines: Sequence[Line]) -> str:
    whole = read_claim(sentence)
    if not holds_exact_parts(sentence, lines):
        return "a figure, code or link is in no source"
    for number, beside in neighbours(sentence):
        counted = {other for line in lines for other, words in neighbours(line.text) if words & beside}
        if counted and number not in counted and not _has_unit(number, whole):
            return "a figure belongs to another statement"
    for clause in clauses(sentence):
        for figure in set(clause.figures) & set(whole.figures):
            if _belongs_elsewhere(clause, whole, lines, _figure_test(figure, whole)):
                return "a figure belongs to another statement"
        for code in clause.codes & whole.codes:
            if _belongs_elsewhere(clause, whole, lines, _code_test(code, whole)):
                return "a code belongs to another statement"
    return ""


def _has_unit(number: str, claim: Claim) -> bool:
    return any(figure.value == number and figure.unit for figure in claim.figures)


Test = Callable[[Claim], bool | None]  # a source agrees, has a rival value, or is silent


def _figure_test(figure: Figure, whole: Claim) -> Test:
    def test(source: Claim) -> bool | None:
        if any(map(figure.agrees_with, source.figures)):
            return True
        rivals = [
            other for other in source.figures if other.unit == figure.unit or (other.unit and figure.unit)
        ]
        return False if any(not any(map(rival.agrees_with, whole.figures)) for rival in rivals) else None

    return test


def _code_test(code: str, whole: Claim) -> Test:
    def test(source: Claim) -> bool | None:
        rivals = [other for other in source.codes - whole.codes if other[:2] == code[:2]]
        return True if code in source.codes else False if rivals else None

    return test


def _belongs_elsewhere(clause: Claim, whole: Claim, lines: Sequence[Line], test: Test) -> bool:
    """The value is in the evidence, but a line with a rival value fits the statement better, or nothing fits."""

    def fit(line: Line) -> int:
        return line.shares(clause.words - clause.codes) + line.shares(whole.words - whole.codes)

    agreeing = [fit(line) for line in lines if test(line.claim) or test(line.context)]
    rival = [fit(line) for line in lines if test(line.claim) is False and not test(line.context)]
    return max(rival, default=0) > max(agreeing, default=0)


def _coverage_fault(
    sentence: str, words: frozenset[str], nearest: Sequence[Line], known: frozenset[str], embedder: Embedder
) -> str:
    if not nearest:
        return "no source says this"
    for clause in clauses(sentence):
        own = clause.words - GLUE
        if len(own) >= 2 and len(own & known) < CLAUSE_COVERED * len(own):
            return "no source says part of this"
    share = len([word for word in words if any(line.shares(frozenset([word])) for line in nearest)]) / max(
        len(words), 1
    )
    if share >= COVERED or not words:
        return ""
    source = " ".join(line.text for line in nearest[:2])
    if share >= COVERED_IF_CLOSE and embedder.embed_one(sentence) @ embedder.embed_one(source) >= CLOSE:
        return ""
    return "no source says this"


def _negation_fault(sentence: str, lines: Sequence[Line]) -> str:
    sources = [part for line in lines for part in clauses(line.text)]
    for clause in clauses(sentence):
        words = clause.words - GLUE

        def fit(source: Claim, words: frozenset[str] = words) -> float:
            return len(words & source.words) - len(source.words - words) / 100

        agreeing = max((fit(source) for source in sources if source.negated == clause.negated), default=0)
        opposed = max((fit(source) for source in sources if source.negated != clause.negated), default=0)
        if words and opposed > agreeing and opposed > len(words) * (0.3 if clause.negated else 0.5):
            return "its source says the opposite"
    return ""


def _restriction_fault(sentence: str, nearest: Sequence[Line]) -> str:
    is_added = _RESTRICTION.search(sentence) and not any(_CONDITION.search(line.text) for line in nearest)
    return "no source has this restriction" if is_added else ""
