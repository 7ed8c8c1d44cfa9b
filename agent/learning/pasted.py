"""Text that a customer has copied from the company's own pages says nothing about that customer."""

import re

from sqlalchemy import select

from stores.index import Index
from stores.knowledge_index import searchable
from stores.sql import Database
from stores.tables import Chunk
from stores.text import CJK, normalise, terms

SHORTEST_PASTE = 8  # words; a customer may well hit on a shorter heading, such as "My order has not arrived"
CHUNKS = 5


def is_from_our_pages(database: Database, index: Index, quote: str, message: str) -> bool:
    """Whether a page has the quote within a long enough run of the message's words."""
    own, whole = _spaced(quote), _spaced(message)
    before, found, after = (part.split() for part in whole.partition(own))
    lacking = max(SHORTEST_PASTE - len(found), 0)
    runs = [
        " ".join(["", *before[len(before) - left :], *found, *after[: lacking - left], ""])
        for left in range(max(lacking - len(after), 0), min(lacking, len(before)) + 1)
    ]
    if not (found and runs):
        return False
    [nearest] = index.live().knowledge.search([dict.fromkeys(terms(" ".join(runs)), 1.0)], CHUNKS)
    with database.no_customer() as session:
        chunks = session.execute(select(Chunk.title, Chunk.section, Chunk.text).where(Chunk.id.in_(nearest)))
        pages = [_spaced(searchable(*chunk)) for chunk in chunks]
    return any(run in page for run in runs for page in pages)


def _spaced(text: str) -> str:
    return " ".join(["", *re.findall(rf"[{CJK}]|[^\W{CJK}]+", normalise(text)), ""])
