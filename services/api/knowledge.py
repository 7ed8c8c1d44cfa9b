"""Documents and search."""

from asyncio import to_thread
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import BaseModel, Field

from agent.conversations.transcript import MAX_MESSAGE_CHARACTERS
from agent.knowledge.search import PLACES, Place
from services.api.auth import TheDesk, backend_only
from services.api.shapes import FromRow, Said, Str
from services.jobs.waiting import JobFailed, wait_for_job
from stores.audiences import Attributes, Viewer, given_audience
from stores.reindex import request_reindex

router = APIRouter(prefix="/v1/kb", tags=["knowledge"], dependencies=[Depends(backend_only)])


class DocumentView(FromRow):
    name: str
    status: str
    error: str | None
    warnings: list[str] = Field(description="What a reader sees in it that was not read.")
    link: str | None
    source_id: str | None
    audience: str = Field(
        validation_alias="full_audience",
        description="With its front matter's and its source's. Empty for everyone.",
    )
    updated_at: datetime


class Upload(DocumentView):
    change: str = ""


class Audience(BaseModel):
    audience: Str = Field(
        description="Such as `plan=business,enterprise;country=DE`, or `staff`. Empty for everyone."
    )


class SearchRequest(BaseModel):
    query: Str = Field(min_length=1, max_length=MAX_MESSAGE_CHARACTERS)
    history: list[Said] = []
    limit: int = Field(PLACES, ge=1, le=50)
    attributes: Attributes = {}
    staff: bool = Field(False, description="Also finds what is for `staff`, as a draft for an operator does.")


@router.put("/documents/{name:path}")
async def put_document(
    name: str,
    request: Request,
    response: Response,
    desk: TheDesk,
    wait: bool = False,
    link: Annotated[str | None, Query(pattern="^(https?://|$)", max_length=2000)] = None,
    audience: str | None = None,
) -> Upload:
    """Add or replace a document. The body is the file's bytes. It keeps the last `link` and `audience` that were given."""
    audience = None if audience is None else given_audience(audience)
    stored = await to_thread(desk.documents.upload, name, await request.body(), link, audience)
    if wait:
        await wait_for_job(desk.jobs, stored.job_id)
    document = await to_thread(desk.documents.get, name)
    if wait and document.status == "failed":
        raise JobFailed(document.error)
    response.status_code = 202 if stored.job_id and not wait else 200
    return Upload.model_validate(document).model_copy(update={"change": stored.change})


@router.patch("/documents/{name:path}")
def set_audience(name: str, body: Audience, desk: TheDesk) -> DocumentView:
    """Change a document's audience. It holds at once, and nothing is embedded again."""
    desk.documents.set_audience(name, body.audience)
    return DocumentView.model_validate(desk.documents.get(name))


@router.delete("/documents/{name:path}")
async def delete_document(name: str, desk: TheDesk, wait: bool = False) -> dict[str, str]:
    """Remove a document. A source that lists it leaves it out from now on."""
    job_id = await to_thread(desk.sources.remove_document, name)
    if wait:
        await wait_for_job(desk.jobs, job_id)
    return {"name": name, "status": "deleted"}


@router.get("/documents")
def list_documents(desk: TheDesk) -> dict[str, list[DocumentView]]:
    """List the documents, each with its status, and any error or warnings."""
    return {"documents": [DocumentView.model_validate(document) for document in desk.documents.all()]}


@router.post("/search")
def search(body: SearchRequest, desk: TheDesk) -> dict[str, list[Place]]:
    """Search as the agent does, for a customer with these `attributes`. Each result is one place, with its chance to answer as `score`."""
    history = [(message.role, message.content) for message in body.history]
    return {
        "results": desk.knowledge.seen_by(Viewer(body.attributes, body.staff)).search(
            body.query, history, body.limit
        )
    }


class ReindexRequest(BaseModel):
    embedding_model: Str | None = Field(None, max_length=500, description="Default: the present one.")


@router.post("/reindex")
async def start_reindex(
    desk: TheDesk, body: ReindexRequest | None = None, wait: bool = False
) -> dict[str, int]:
    """Rebuild both collections from SQL. The old ones serve until the new ones are whole."""
    job_id = await to_thread(
        request_reindex, desk.database, desk.index, body.embedding_model if body else None
    )
    if wait:
        await wait_for_job(desk.jobs, job_id)
    return {"job_id": job_id}
