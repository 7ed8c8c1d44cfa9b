"""The documents that one viewer may be told of. Every reading of them starts here."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from threading import Lock

from qdrant_client import models
from sqlalchemy import ColumnElement, select

from stores.audiences import Viewer
from stores.knowledge_index import among_documents
from stores.sql import Database
from stores.tables import Document

MOST_KEPT = 64
_LINK = re.compile(
    r"""\[(?P<label>(?:[^\[\]]|\[[^\[\]]{0,100}\]){0,500})\]\(<?(?P<target>[^()<>\s]{1,2000})>?(?:[ ]"[^"\n]{0,500}")?\)
    | <?(?P<bare>https?://[^()<>\[\]\s|]{0,2000}[^()<>\[\]\s|.,;:!?*"'`])>?""",
    re.VERBOSE,
)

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
        return _LINK.sub(self._as_shown, markdown)

    def _as_shown(self, link: re.Match[str]) -> str:
        address = link["target"] or link["bare"]
        if self.hidden_addresses.isdisjoint([_page(address), _page(address.partition("?")[0])]):
            return link[0]
        return "…" if link["bare"] else self.without_hidden_links(link["label"])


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
            customer = replace(viewer, is_staff=False)  # who gets a draft, with its links
            return self._shelf(*(frozenset(filter(each.is_in, self._listed)) for each in (viewer, customer)))

    def _read(self) -> Listed:
        listed: Listed = {"": []}
        with self._database.no_customer() as session:
            for audience, id_, link in session.execute(
                select(Document.full_audience, Document.id, Document.link)
            ):
                listed.setdefault(audience, []).append((id_, link))
        return listed


def _shelf(listed: Listed, audiences: Audiences, may_link_to: Audiences) -> Shelf:
    shown, hidden = ([id_ for id_, _ in part] for part in _parted(listed, audiences))
    shown_at, hidden_at = ({_page(link) for _, link in part if link} for part in _parted(listed, may_link_to))
    return Shelf(audiences, among_documents(shown, hidden), frozenset(hidden_at - shown_at))


def _parted(listed: Listed, audiences: Audiences) -> list[list[tuple[str, str | None]]]:
    """The documents for these audiences, and the others."""
    return [
        [each for audience, own in listed.items() if (audience in audiences) == is_in for each in own]
        for is_in in (True, False)
    ]


def _page(address: str) -> str:
    return address.partition("#")[0].replace("%28", "(").replace("%29", ")").rstrip("/")
