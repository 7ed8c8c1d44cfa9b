"""The topics that always go to a person. Each clause is judged by itself, and a doubt counts for the person."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from agent.corrections.likeness import TELLING, compare, plain
from agent.language.detection import ENGLISH, language_of
from stores.embeddings import Embedder
from stores.errors import IndexUnavailable
from stores.index import Index
from stores.text import is_question, sentences, terms

# Cosines:
SAME, NEAR = 0.8, 0.45  # to an example
ON_THE_SUBJECT = 0.35  # to the topic's name
LONGEST_CLAUSE = 16  # words; a longer run is read in overlapping parts
_PAUSE = re.compile(r"[,;:–—，、(]\s*| - | (?:and|but|so|because|since|when|after|then|which|while) ")
_REPORTS = re.compile(r"(?i)\b(?:why|normal|(?:is|are|has|did) my)\b")
_A_NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]+(?: [A-Z]\w+)+")  # such as "Fire TV"


@dataclass(frozen=True)
class Topics:
    index: Index
    examples: Mapping[str, Sequence[str]]  # by name

    def catching(self, text: str) -> str | None:
        pairs = [(name, example) for name, examples in self.examples.items() for example in examples]
        if not (clauses := _clauses(text) if pairs else []):
            return None
        said = [set(terms(clause)) for clause in clauses]
        for name, example in pairs:
            if (words := set(terms(example))) and any(map(words.issubset, said)):
                return name
        embedder = self.index.embedder()
        names = {name for name in _A_NAME.findall(text) if not any(name in example for _, example in pairs)}
        if names:
            clauses = _clauses(_A_NAME.sub(lambda name: "it" if name[0] in names else name[0], text))
        with suppress(IndexUnavailable):  # then the words alone must do
            readable = [each for each in clauses if embedder.reads(each)]
            for clause, vector in zip(
                readable, embedder.embed(list(map(plain, readable))) if readable else [], strict=True
            ):
                for name, example in pairs:
                    is_near = vector @ embedder.embed_one(plain(example)) >= NEAR
                    if is_near and _is_on(embedder, clause, name, example):
                        return name
        return None

    def may_miss(self, language: str) -> bool:
        """Whether a message in this language could be on a topic unnoticed."""
        if not (written := self._languages):
            return False
        with suppress(IndexUnavailable):
            written |= {language if self.index.embedder().is_multilingual() else ENGLISH}
        return language not in written

    @cached_property
    def _languages(self) -> frozenset[str | None]:
        return frozenset(language_of(example) for examples in self.examples.values() for example in examples)


def _is_on(embedder: Embedder, clause: str, name: str, example: str) -> bool:
    """ "My lamp is broken" is near to "My lamp caught fire" too, but has nothing for "fire"."""
    likeness = compare(embedder, clause, example)
    lacks_nothing = likeness.lost < TELLING
    is_unread = language_of(example) not in (None, ENGLISH) and not embedder.is_multilingual()
    only_asks = is_question(clause) and not (is_question(example) or _REPORTS.search(clause))
    if is_unread or only_asks:  # "Is it fire-rated?" reports nothing
        return lacks_nothing and likeness.cosine >= SAME
    return (
        lacks_nothing or float(embedder.embed_one(plain(clause)) @ embedder.embed_one(name)) >= ON_THE_SUBJECT
    )


def _clauses(text: str) -> list[str]:
    """Each sentence, and its parts."""
    found = []
    for sentence in sentences(text):
        for clause in (*_PAUSE.split(sentence), sentence):
            words, step = clause.split(), LONGEST_CLAUSE // 2
            found += [
                " ".join(words[start : start + LONGEST_CLAUSE])
                for start in range(0, max(len(words) - step, 1), step)
            ]
    return [clause for clause in dict.fromkeys(found) if terms(clause)]
