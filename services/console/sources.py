"""Adding, syncing and removing the sources of documents."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from kb_ingest.sources.sync import DAILY, SourceKind
from services.console.access import Admin, Typed

router = APIRouter(prefix="/knowledge")


@router.post("/sources")
def add_source(visit: Admin, kind: Annotated[SourceKind, Form()], location: Typed) -> Response:
    source_id, _ = visit.desk.sources.add(kind, location.strip(), DAILY)
    visit.audit("add source", source_id)
    return visit.done("/knowledge", "Syncing now, and then daily.")


@router.post("/sources/{source_id}/sync")
def sync_source(source_id: str, visit: Admin) -> Response:
    visit.desk.sources.sync_now(source_id)
    visit.audit("sync source", source_id)
    return visit.done("/knowledge", "Syncing now.")


@router.post("/sources/{source_id}/remove")
def remove_source(source_id: str, visit: Admin) -> Response:
    visit.desk.sources.remove(source_id)
    visit.audit("remove source", source_id)
    return visit.done("/knowledge", "Removed, with its documents.")
