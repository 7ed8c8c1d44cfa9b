"""The sentences of the passages that a question needs. On a CPU, reading the prompt is most of the wait."""

import re
from collections.abc import Sequence
from dataclasses import replace

from agent.evidence import READ_ATTACHMENTS, Call, Evidence, Step
from agent.knowledge.query import keywords
from agent.knowledge.search import Passage
from stores.scoring import Scores, bm25, rescale
from stores.text import sentences, shorten, terms

RUNNER_UP = 0.55  # of the best passage's score; a passage below that must add something
FOLLOWING = 0.6  # an answer often comes just after the sentence that names its subject
AS_GOOD_A_ROW = 0.8
ATTACHMENT_LINES = 3
_ROW = re.compile(r"(?m)^(\|.*)$")
_ABOUT_A_FILE = re.compile(r"(?i)\b(?:attach\w*|upload\w*|file|log|pdf|document|this|sent)\b")
_TROUBLE = re.compile(r"(?i)err|fail|fatal|exception|denied")


def excerpts(question: str, passages: Sequence[Passage], characters: int) -> list[Evidence]:
    """Sentences stay whole and in order. The best passage always gives at least one."""
    passages = _needed(question, passages)
    cut = [
        {f"{n}.{place}": line for place, line in enumerate(_lines(passage.text))}
        for n, passage in enumerate(passages)
    ]
    lines = {key: line for own in cut for key, line in own.items()}
    matches = rescale(bm25(set(keywords(question)), {key: terms(line) for key, line in lines.items()}))
    worth: Scores = {}
    for passage, own in zip(passages, cut, strict=True):
        standing = max(passage.score / (passages[0].score or 1), RUNNER_UP) ** 2
        worth |= {key: value * standing for key, value in _worth(own, matches).items()}
    best_first = sorted(worth, key=lambda key: -worth[key])
    kept = set([key for key in best_first if key.startswith("0.")][:1])
    for key in best_first:
        if sum(len(lines[each]) for each in kept | {key}) <= characters:
            kept.add(key)
    found = []
    for passage, own in zip(passages, cut, strict=True):
        header, rows = _table(own)
        if has_rows := not kept.isdisjoint(rows):
            kept.update(list(own)[: list(own).index(header[-1]) + 1])  # with what introduces the table
        if chosen := [line for key, line in own.items() if key in kept]:
            found.append(replace(passage.evidence(), text=("\n" if has_rows else " ").join(chosen)))
    return found


def _lines(text: str) -> list[str]:
    """Sentences, and whole rows: half a row would be read as part of another."""
    return [line for part in _ROW.split(text) for line in ([part] if _ROW.match(part) else sentences(part))]


def _worth(lines: dict[str, str], matches: Scores) -> Scores:
    """Of a table, only the rows that match best count, and a match in the header is theirs."""
    header, rows = _table(lines)
    best_row = max((matches[key] for key in rows), default=0)
    in_header = max((matches[key] for key in header), default=0)
    worth, before = {}, 0.0
    for place, key in enumerate(lines):
        if key in header or (key in rows and matches[key] < AS_GOOD_A_ROW * best_row):
            continue
        before = max(matches[key], in_header if key in rows else before * FOLLOWING)
        worth[key] = 0.5 + before - place / 100
    return worth


def _table(lines: dict[str, str]) -> tuple[list[str], list[str]]:
    """The keys of a table's header with its rule, and those of its rows."""
    keys = [key for key, line in lines.items() if line.startswith("|")]
    return (keys[:2], keys[2:]) if len(keys) > 2 and lines[keys[1]].startswith("|---") else ([], [])


def _needed(question: str, passages: Sequence[Passage]) -> list[Passage]:
    """A question about two things needs the passage whose title names the second."""
    needed, missing = [], set(terms(question))
    for passage in passages:
        if passage.score >= RUNNER_UP * passages[0].score or missing & set(terms(passage.title)):
            needed.append(passage)
            missing -= set(terms(f"{passage.title} {passage.section} {passage.text}"))
    return needed


def read_attachments(question: str, attachments: Sequence[tuple[str, str]]) -> Step:
    """The lines of each file that share words with the question, or else those that report trouble."""
    found = []
    for name, text in attachments:
        lines = {shorten(line, 200): terms(line) for line in sentences(text)}
        matches = bm25(set(terms(question)), lines)
        worth = {line: match + bool(_TROUBLE.search(line)) / 10 for line, match in matches.items()}
        best = sorted(lines, key=lambda line: -worth[line])[:ATTACHMENT_LINES]
        if any(matches.values()) or _ABOUT_A_FILE.search(question):
            found.append(
                Evidence("attachment", "\n".join([line for line in best if worth[line]] or best), name)
            )
    return Step(Call(READ_ATTACHMENTS, {}), found, answers=bool(found))
