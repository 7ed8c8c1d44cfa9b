"""Full-text search of conversations: FTS5 on SQLite, and a tsvector on PostgreSQL.

Words are cut here and not by the database, so that both find the same. The index knows which words a
conversation has, and their order is checked on the few rows that have them all.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from sqlalchemy import ColumnElement, and_, cast, column, false, func, or_, select, table
from sqlalchemy.dialects.postgresql import TSQUERY

from stores.sql import Database
from stores.tables import Digest
from stores.text import UNSPACED, composed, normalise, stem

MOST_BYTES = 1_000_000  # of one conversation's words, which is about all that a tsvector holds
LONGEST_WORD = 100
SHORTEST_CODE, LONGEST_CODE = 4, 40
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
    """A code is also found if it was cut up in another way, as 4471-2290 is for 44712290."""
    if not phrases:
        return false()
    runs = [list(run) for _, run in groupby(phrases, key=lambda phrase: bool(re.search(r"\d", phrase)))]
    each_run = and_(*(or_(_has_phrases(database, run), _has_code(run)) for run in runs))
    return or_(each_run, _has_code(phrases)) if runs[1:] else each_run


def _has_code(phrases: Sequence[str]) -> ColumnElement[bool]:
    code = "".join(phrases).replace(" ", "")
    if not (SHORTEST_CODE <= len(code) <= LONGEST_CODE and re.search(r"\d", code)):
        return false()
    # The first test is quick, and leaves few rows for the second.
    return and_(
        func.replace(Digest.words, " ", "").contains(code), Digest.words.regexp_match(_however_cut(code))
    )


def _however_cut(phrase: str) -> str:
    return f"(^| ){' ?'.join(phrase.replace(' ', ''))}( |$)"


def _has_phrases(database: Database, phrases: Sequence[str]) -> ColumnElement[bool]:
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
        if found := re.search(_however_cut(phrase), words := _words(text)):
            places = [place for place in _WORD.finditer(text) if _key(place[0])][
                len(words[: found.start()].split()) :
            ]
            start, end = places[0].start(), places[len(found[0].split()) - 1].end()
            lead = text[:start] if start <= BEFORE else "…" + text[start - BEFORE : start].split(" ", 1)[-1]
            return Excerpt(lead, text[start:end], text[end : end + AFTER] + "…" * (len(text) > end + AFTER))
    return None


def _words(text: str) -> str:
    return " ".join(filter(None, map(_key, _WORD.findall(composed(text)))))


@lru_cache(maxsize=50_000)
def _key(word: str) -> str:
    """Letters and digits only, which mean nothing to either query language."""
    return str(stem("".join(filter(str.isalnum, normalise(word[:LONGEST_WORD])))))
