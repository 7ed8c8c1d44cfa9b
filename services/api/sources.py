"""Places that documents are synced from."""

from asyncio import to_thread
from datetime import datetime
from typing import Any

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field

from kb_ingest.sources.sync import DAILY, SourceKind
from services.api.auth import TheDesk, backend_only
from services.api.shapes import FromRow, Str
from services.jobs.waiting import JobFailed, wait_for_job

router = APIRouter(prefix="/v1/kb/sources", tags=["knowledge"], dependencies=[Depends(backend_only)])


class NewSource(BaseModel):
    kind: SourceKind
    location: Str = Field(max_length=2000, description="A URL, or a folder that the ingest service can read.")
    every_minutes: int = Field(DAILY, ge=1, le=366 * DAILY)


class SourceView(FromRow):
    id: str
    kind: str
    location: str
    every_minutes: int
    synced_at: datetime | None
    error: str | None
    report: dict[str, Any]


@router.post("")
async def add_source(body: NewSource, desk: TheDesk, wait: bool = False) -> dict[str, Any]:
    """Add a source, or sync one that is there again now. `wait` ends when all is fetched, not yet indexed."""
    source_id, job_id = await to_thread(desk.sources.add, body.kind, body.location, body.every_minutes)
    if wait:
        await wait_for_job(desk.jobs, job_id)
    source = SourceView.model_validate(await to_thread(desk.sources.get, source_id))
    if wait and source.error:
        raise JobFailed(source.error)
    return source.model_dump() | {"job_id": job_id}


@router.get("")
def list_sources(desk: TheDesk) -> dict[str, list[SourceView]]:
    """List the sources, each with the result of its last sync."""
    return {"sources": [SourceView.model_validate(source) for source in desk.sources.all()]}


@router.delete("/{source_id}")
def delete_source(source_id: str, desk: TheDesk) -> dict[str, str]:
    """Remove a source and its documents."""
    desk.sources.remove(source_id)
    return {"id": source_id, "status": "deleted"}
