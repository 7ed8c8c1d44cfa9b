"""Adding, syncing and removing the sources of documents."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Form, Response

from kb_ingest.sources.registry import DAILY, SourceKind
from services.console.access import Admin, Typed
from services.console.forms import Saving, change_audience
from stores.errors import NotFound

router = APIRouter(prefix="/knowledge")


@router.post("/sources")
def add_source(
    visit: Admin, kind: Annotated[SourceKind, Form()], location: Typed, audience: Typed = ""
) -> Response:
    source_id, _ = visit.desk.sources.add(kind, location.strip(), DAILY, audience=audience.strip() or None)
    visit.audit("add source", source_id)
    return visit.done("/knowledge", "Syncing now, and then daily.")


@router.post("/sources/{source_id}/sync")
def sync_source(source_id: str, visit: Admin) -> Response:
    visit.desk.sources.sync_now(source_id)
    visit.audit("sync source", source_id)
    return visit.done("/knowledge", "Syncing now.")


@router.post("/sources/{source_id}/audience")
def set_audience(source_id: str, visit: Admin, saving: Saving, audience: Typed = "") -> Response:
    sources = visit.desk.sources
    change_audience(visit, saving, source_id, sources.get(source_id).audience, audience, sources.set_audience)
    return visit.done("/knowledge", "Saved. It holds from now on.")


@router.post("/sources/{source_id}/bring-back")
def bring_back(source_id: str, visit: Admin, name: Typed) -> Response:
    visit.desk.sources.bring_back(source_id, name)
    visit.audit("bring document back", name)
    return visit.done("/knowledge", "Syncing now, with that page.")


@router.post("/sources/{source_id}/remove")
def remove_source(source_id: str, visit: Admin) -> Response:
    with suppress(NotFound):
        visit.desk.sources.remove(source_id)
        visit.audit("remove source", source_id)
    return visit.done("/knowledge", "Removed, with its documents.")
