"""Full-text search of conversations: FTS5 on SQLite, and a tsvector on PostgreSQL.

Words are cut here and not by the database, so that both find the same. The index knows which words a
conversation has, and their order is checked on the few rows that have them all.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from sqlalchemy import ColumnElement, and_, cast, column, false, select, table
from sqlalchemy.dialects.postgresql import TSQUERY

from stores.sql import Database
from stores.tables import Digest
from stores.text import UNSPACED, composed, normalise, stem

MOST_BYTES = 1_000_000  # of one conversation's words, which is about all that a tsvector holds
LONGEST_WORD = 100
BEFORE, AFTER = 40, 100  # characters around a match

# Letters and digits are separate words, so A4471 matches A-4471.
# Where a script has no spaces, each character is a word.
_WORD = re.compile(rf"[{UNSPACED}]|\d+|[^\W\d_{UNSPACED}]+")
_PHRASE = re.compile(r'["“”„]([^"“”„]*)["“”„]|([^\s"“”„]+)')


@dataclass(frozen=True)
class Excerpt:
    before: str
    match: str
    after: str


def indexed(texts: Iterable[str]) -> str:
    """What to store. No phrase can match across the bar between two texts."""
    words = " | ".join(filter(None, map(_words, texts)))
    return words.encode()[:MOST_BYTES].decode(errors="ignore").rstrip()


def phrases_of(query: str) -> list[str]:
    """What is in quotes, or has no space in it, must be found in that order. Nothing else is syntax."""
    return [words for quoted, bare in _PHRASE.findall(query) if (words := _words(quoted or bare))]


def has_all(database: Database, phrases: Sequence[str]) -> ColumnElement[bool]:
    if not phrases:
        return false()
    words = dict.fromkeys(" ".join(phrases).split())
    if database.is_postgres:
        query = " & ".join(f"'{word}'" for word in words)
        has_words: ColumnElement[bool] = column("lexemes").bool_op("@@")(cast(query, TSQUERY))
    else:
        index = table("digest_search", column("rowid"))
        query = " ".join(f'"{word}"' for word in words)
        has_words = Digest.id.in_(select(index.c.rowid).where(column("digest_search").match(query)))
    in_order = [(" " + Digest.words + " ").contains(f" {phrase} ") for phrase in phrases if " " in phrase]
    return and_(has_words, *in_order)


def excerpt(texts: Iterable[str], phrase: str) -> Excerpt | None:
    """The first place where it is said."""
    for text in map(composed, texts):
        before, found, _ = f" {_words(text)} ".partition(f" {phrase} ")
        if found:
            places = [place for place in _WORD.finditer(text) if _key(place[0])][len(before.split()) :]
            start, end = places[0].start(), places[phrase.count(" ")].end()
            lead = text[:start] if start <= BEFORE else "…" + text[start - BEFORE : start].split(" ", 1)[-1]
            return Excerpt(lead, text[start:end], text[end : end + AFTER] + "…" * (len(text) > end + AFTER))
    return None


def _words(text: str) -> str:
    return " ".join(filter(None, map(_key, _WORD.findall(composed(text)))))


@lru_cache(maxsize=50_000)
def _key(word: str) -> str:
    """Letters and digits only, which mean nothing to either query language."""
    return str(stem("".join(filter(str.isalnum, normalise(word[:LONGEST_WORD])))))
