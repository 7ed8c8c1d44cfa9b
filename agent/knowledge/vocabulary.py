"""The documents' words: how rare each is, how it is spelt, and which language they are in."""

import math
import re
import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from threading import Lock

from rapidfuzz import process
from rapidfuzz.distance import OSA
from sqlalchemy import func, select

from agent.language.detection import ENGLISH, language_of
from stores.knowledge_index import searchable
from stores.sql import Database
from stores.tables import Chunk, Document
from stores.text import UNSPACED, normalise, terms

_WORD = re.compile(r"(?<![\w@./-])[A-Za-z][a-z]{3,19}(?![\w@/-]|\.\w)")
_UNPREFIXED = re.compile("^(?:un|re|de|dis|mis|non|pre|sub|over|under)([a-z]{4,})")
_UNSPACED_PAIR = re.compile(f"[{UNSPACED}]{{2}}")


@dataclass(frozen=True)
class _Document:
    stamp: tuple[object, ...]
    terms: tuple[str, ...]
    words: tuple[str, ...]
    language: str | None


class _Words:
    """Of the documents that share an audience."""

    def __init__(self, documents: list[_Document]) -> None:
        self.count = len(documents)
        self.holders = Counter(term for document in documents for term in document.terms)
        words = Counter(word for document in documents for word in document.words)
        self.spellings: dict[str, list[str]] = {}
        for word, _ in words.most_common():
            self.spellings.setdefault(word[0], []).append(word)
        self.pairs = [term for term in self.holders if _UNSPACED_PAIR.fullmatch(term)]
        self.languages = Counter(document.language for document in documents if document.language)


class Vocabulary:
    """Of one shelf, so that no word of another audience's page can mend a spelling."""

    def __init__(self, parts: Sequence[_Words]) -> None:
        self._parts = parts
        self._count = sum(part.count for part in parts)

    @property
    def language(self) -> str:
        languages = sum((part.languages for part in self._parts), Counter[str]())
        return languages.most_common(1)[0][0] if languages else ENGLISH

    def __contains__(self, term: object) -> bool:
        return any(term in part.holders for part in self._parts)

    def rarity(self, term: str) -> float:
        """Inverse document frequency. It is highest for a word that no document has."""
        return math.log(1 + (self._count + 1) / (sum(part.holders[term] for part in self._parts) + 0.5))

    def unknown_share(self, asked: Collection[str]) -> float:
        return sum(self.rarity(term) for term in asked if term not in self) / (
            sum(map(self.rarity, asked)) or 1
        )

    def pairs_with(self, character: str) -> list[str]:
        """Scripts without spaces are indexed in pairs of characters, and a word may have only one."""
        return [pair for part in self._parts for pair in part.pairs if character in pair][:50]

    def corrected(self, text: str, is_common: Callable[[str], bool]) -> str:
        """With typos mended. A name, or a common word that the documents merely lack, is no typo; nor is "un" and one."""

        def mend(found: re.Match[str]) -> str:
            word = found[0].lower()
            is_name = found[0][0].isupper() and found.start() > 0
            forms = [word, *terms(word), *_UNPREFIXED.findall(word)]
            if is_name or any(map(is_common, forms)) or all(term in self for term in terms(word)):
                return found[0]
            known = [each for part in self._parts for each in part.spellings.get(word[0], [])]
            near = process.extractOne(word, known, scorer=OSA.distance, score_cutoff=1 + (len(word) > 8))
            return near[0] if near else found[0]

        return _WORD.sub(mend, text[:2000]) + text[2000:]


class Vocabularies:
    """Keeps the vocabulary current, and reads again only the documents that have changed."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._reading = Lock()
        self._documents: dict[str, _Document] = {}
        self._version, self._by_audience = -1, dict[str, _Words]()

    def at(self, knowledge_version: int, audiences: Iterable[str]) -> Vocabulary:
        with self._reading:
            if knowledge_version != self._version:
                self._documents = self._read_changes()
                self._version, self._by_audience = knowledge_version, self._grouped()
            return Vocabulary(
                [self._by_audience[each] for each in sorted(audiences) if each in self._by_audience]
            )

    def _grouped(self) -> dict[str, _Words]:
        groups: dict[str, list[_Document]] = {}
        with self._database.no_customer() as session:
            audiences = {
                row.id: row.full_audience
                for row in session.execute(select(Document.id, Document.full_audience))
            }
        for id_, document in self._documents.items():
            if id_ in audiences:
                groups.setdefault(audiences[id_], []).append(document)
        return {audience: _Words(documents) for audience, documents in groups.items()}

    def _read_changes(self) -> dict[str, _Document]:
        # A chunk's id follows from its text, so these change with the document.
        stamps = select(
            Chunk.document_id,
            func.count(),
            func.min(Chunk.id),
            func.max(Chunk.id),
            func.sum(func.length(Chunk.text)),
        )
        with self._database.no_customer() as session:
            current = {
                id_: tuple(stamp) for id_, *stamp in session.execute(stamps.group_by(Chunk.document_id))
            }
        known = self._documents
        return {
            id_: known[id_] if id_ in known and known[id_].stamp == stamp else self._read(id_, stamp)
            for id_, stamp in current.items()
        }

    def _read(self, document_id: str, stamp: tuple[object, ...]) -> _Document:
        chunks = select(Chunk.title, Chunk.section, Chunk.text).where(Chunk.document_id == document_id)
        with self._database.no_customer() as session:
            text = "\n".join(searchable(*row) for row in session.execute(chunks))
        found = set(terms(text)), set(_WORD.findall(normalise(text)))
        own_terms, own_words = (tuple(map(sys.intern, each)) for each in found)
        return _Document(stamp, own_terms, own_words, language_of(text))
