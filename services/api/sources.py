"""Places that documents are synced from."""

from asyncio import to_thread
from datetime import datetime
from typing import Any

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field

from kb_ingest.sources.registry import DAILY, SourceKind
from services.api.auth import TheDesk, backend_only
from services.api.knowledge import Audience
from services.api.shapes import FromRow, Str
from services.jobs.waiting import JobFailed, wait_for_job
from services.wiring import Desk
from stores.tables import Source

router = APIRouter(prefix="/v1/kb/sources", tags=["knowledge"], dependencies=[Depends(backend_only)])


class NewSource(BaseModel):
    kind: SourceKind
    location: Str = Field(max_length=2000, description="A URL, or a folder under `FRONTDESK_SOURCE_ROOTS`.")
    every_minutes: int = Field(DAILY, ge=1, le=366 * DAILY)
    link_base: Str | None = Field(None, max_length=1000, description="Where a folder is published.")
    audience: Str | None = Field(
        None, description="Of all its documents. Default: the one that it has, or everyone."
    )


class SourceView(FromRow):
    id: str
    kind: str
    location: str
    every_minutes: int
    synced_at: datetime | None = Field(description="Of the last sync that did not fail.")
    error: str | None
    report: dict[str, Any]
    link_base: str | None
    audience: str
    left_out: list[str] = Field(description="The documents that were removed by hand.")
    failures: dict[str, str] = Field({}, description="The pages that could not be fetched or read, and why.")


def _view(desk: Desk, source: Source) -> SourceView:
    return SourceView.model_validate(source).model_copy(update={"failures": desk.sources.failures(source)})


@router.post("")
async def add_source(body: NewSource, desk: TheDesk, wait: bool = False) -> dict[str, Any]:
    """Add a source, or sync one that is there again now. `wait` ends when all is fetched, not yet indexed."""
    source_id, job_id = await to_thread(
        desk.sources.add, body.kind, body.location, body.every_minutes, body.link_base, body.audience
    )
    return await _synced(desk, source_id, job_id, wait)


@router.post("/{source_id}/sync")
async def sync_source(source_id: str, desk: TheDesk, wait: bool = False) -> dict[str, Any]:
    """Sync a source now."""
    return await _synced(desk, source_id, await to_thread(desk.sources.sync_now, source_id), wait)


@router.patch("/{source_id}")
def set_source_audience(source_id: str, body: Audience, desk: TheDesk) -> SourceView:
    """Change the audience of a source's documents. It holds at once."""
    desk.sources.set_audience(source_id, body.audience)
    return _view(desk, desk.sources.get(source_id))


@router.delete("/{source_id}/left-out/{name:path}")
async def bring_back(source_id: str, name: str, desk: TheDesk, wait: bool = False) -> dict[str, Any]:
    """Bring back a document that was removed by hand, and sync."""
    return await _synced(desk, source_id, await to_thread(desk.sources.bring_back, source_id, name), wait)


async def _synced(desk: Desk, source_id: str, job_id: int, wait: bool) -> dict[str, Any]:
    if wait:
        await wait_for_job(desk.jobs, job_id)
    source = await to_thread(lambda: _view(desk, desk.sources.get(source_id)))
    if wait and source.error:
        raise JobFailed(source.error)
    return source.model_dump() | {"job_id": job_id}


@router.get("")
def list_sources(desk: TheDesk) -> dict[str, list[SourceView]]:
    """List the sources, each with the result of its last sync."""
    return {"sources": [_view(desk, source) for source in desk.sources.all()]}


@router.delete("/{source_id}")
def delete_source(source_id: str, desk: TheDesk) -> dict[str, str]:
    """Remove a source and its documents."""
    desk.sources.remove(source_id)
    return {"id": source_id, "status": "deleted"}
