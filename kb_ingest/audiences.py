"""A document is for those who are in its own audience, its front matter's, and that of each source that lists it."""

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from kb_ingest.parsers.audience import own_audience
from stores.audiences import STAFF, all_of
from stores.errors import Unreadable
from stores.tables import Document, Source

# Of sources: the id, the audience, and the names that it lists.
Restrictions = list[tuple[str, str, set[str]]]


def own_audience_or_staff(suffix: str, content: bytes) -> str:
    try:
        return own_audience(suffix, content)
    except Unreadable:
        return STAFF


def restrictions(session: Session) -> Restrictions:
    restricted = select(Source.id, Source.audience, Source.names).where(Source.audience != "")
    return [(id_, audience, set(names or ())) for id_, audience, names in session.execute(restricted)]


def full_audience(session: Session, document: Document, of_sources: Restrictions | None = None) -> str:
    if document.source_id and not session.scalar(select(exists().where(Source.id == document.source_id))):
        # Its source has been removed, with whatever audience it had, and a job will remove it too.
        return STAFF
    inherited = (
        audience
        for source_id, audience, names in (restrictions(session) if of_sources is None else of_sources)
        if source_id == document.source_id or document.name in names
    )
    return all_of(document.audience, document.own_audience, *inherited)
