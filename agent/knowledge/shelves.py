"""The documents that one viewer may be told of. Every reading of them starts here."""

import re
from dataclasses import dataclass
from functools import lru_cache, partial
from threading import Lock

from qdrant_client import models
from sqlalchemy import ColumnElement, select

from stores.audiences import Viewer
from stores.knowledge_index import among_documents
from stores.sql import Database
from stores.tables import Document

MOST_KEPT = 64
_LINK = re.compile(r"\[([^\[\]]{0,500})\]\(([^()\s]{1,2000})\)")

Audiences = frozenset[str]
Listed = dict[str, list[tuple[str, str | None]]]  # by audience, each document's id and address


@dataclass(frozen=True)
class Shelf:
    audiences: Audiences
    in_the_index: models.Filter | None
    hidden_addresses: frozenset[str]

    @property
    def in_sql(self) -> ColumnElement[bool]:
        """It reads each row's audience as it is now, so it holds even if this shelf is out of date."""
        return Document.full_audience.in_(self.audiences)

    def without_hidden_links(self, markdown: str) -> str:
        """A page for everyone may link to one that is not."""
        if not self.hidden_addresses:
            return markdown
        return _LINK.sub(
            lambda link: link[1] if _page(link[2]) in self.hidden_addresses else link[0], markdown
        )


class Shelves:
    """Keeps them current. A change of audience raises the knowledge version, which every replica sees."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._reading = Lock()
        self._version = -1

    def of(self, viewer: Viewer, knowledge_version: int) -> Shelf:
        with self._reading:
            if knowledge_version != self._version:
                self._listed, self._version = self._read(), knowledge_version
                self._shelf = lru_cache(MOST_KEPT)(partial(_shelf, self._listed))
            return self._shelf(frozenset(filter(viewer.is_in, self._listed)))

    def _read(self) -> Listed:
        listed: Listed = {"": []}
        with self._database.no_customer() as session:
            for audience, id_, link in session.execute(
                select(Document.full_audience, Document.id, Document.link)
            ):
                listed.setdefault(audience, []).append((id_, link))
        return listed


def _shelf(listed: Listed, audiences: Audiences) -> Shelf:
    shown, hidden = (
        [each for audience, own in listed.items() if (audience in audiences) == is_in for each in own]
        for is_in in (True, False)
    )
    shown_at, hidden_at = ({_page(link) for _, link in each if link} for each in (shown, hidden))
    in_the_index = among_documents([id_ for id_, _ in shown], [id_ for id_, _ in hidden])
    return Shelf(audiences, in_the_index, frozenset(hidden_at - shown_at))


def _page(address: str) -> str:
    return address.partition("#")[0].replace("%28", "(").replace("%29", ")").rstrip("/")
