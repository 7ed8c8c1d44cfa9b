"""Sections, joined into the places that a search returns: what is read together stays together."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from os.path import commonprefix

from kb_ingest.sections import SECTION_CHARACTERS, SECTION_WORDS, Section
from stores.notes import opening_limits
from stores.text import count_words

OPENING_WORDS = 80  # so short a text above subheadings only announces them
_STEP = re.compile(r"(?i)(?:\w+ )?\d{1,2}\\?(?:[.):]| [-–]|$)")  # "2. Sign in" or "Step 2: Sign in"


@dataclass(frozen=True)
class Place:
    sections: Sequence[Section]
    notes: Sequence[str] = ()  # from higher up the page

    @property
    def path(self) -> tuple[str, ...]:
        return tuple(commonprefix([each.path for each in self.sections]))

    @property
    def text(self) -> str:
        """Markdown, with the headings that lie within it."""
        blocks, last = list(self.notes), self.path
        for section in self.sections:
            shared = len(commonprefix([last, section.path]))
            for depth, heading in list(enumerate(section.path))[shared:]:
                blocks.append(f"{'#' * min(depth - len(self.path) + 2, 6)} {heading}")
            blocks.append(section.text)
            last = section.path
        return "\n\n".join(blocks)


def places(sections: Iterable[Section]) -> Iterator[Place]:
    for _, of_one_page in groupby(sections, lambda section: section.title):
        page = list(of_one_page)
        yield from _under([each for each in page if not each.is_signpost], 0, [])
        yield from (Place([each]) for each in page if each.is_signpost)


def _under(sections: list[Section], depth: int, notes: list[str]) -> list[Place]:
    """`sections` share their first `depth` headings. If they are short, they are one place."""
    if not sections or _fits(sections):
        return [Place(sections, notes)] if sections else []
    opening = sections[0]
    own_notes = [*notes, *opening_limits(opening.text)] if len(opening.path) == depth else notes
    found: list[Place] = []
    for heading, run in groupby(sections, lambda each: each.path[depth : depth + 1]):
        if not heading:
            found += [Place([each], notes if each is opening else own_notes) for each in run]
            continue
        first, *rest = _under(list(run), depth + 1, own_notes)
        if found and _goes_on(found[-1], first, depth):
            before = found.pop()
            inherited = [note for note in first.notes if note not in before.text]
            first = Place([*before.sections, *first.sections], [*before.notes, *inherited])
        found += [first, *rest]
    return found


def _goes_on(before: Place, after: Place, depth: int) -> bool:
    """An opening belongs with what it announces, and a step with the steps before it."""
    last, following = before.sections[-1], after.sections[0]
    if len(last.path) == depth:
        return count_words(last.text) <= OPENING_WORDS or last.text.rstrip("*").endswith(":")
    are_steps = all(
        _STEP.match(each.path[depth]) and "?" not in each.path[depth] for each in (last, following)
    )
    return are_steps and _fits([*before.sections, *after.sections])


def _fits(sections: Sequence[Section]) -> bool:
    if sum(len(each.text) for each in sections) > SECTION_CHARACTERS:
        return False
    return count_words(Place(sections).text) <= SECTION_WORDS
