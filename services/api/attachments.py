"""Attachments."""

from asyncio import to_thread
from pathlib import PurePosixPath
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from agent.conversations.attachments import PICTURES
from services.api.auth import AnyCaller
from stores.tables import Attachment

router = APIRouter(prefix="/v1/attachments", tags=["conversations"])


@router.post("")
async def attach(
    conversation_id: str, name: Annotated[str, Query(max_length=200)], request: Request, caller: AnyCaller
) -> dict[str, str]:
    """Attach a file to a conversation. The body is its bytes; `note` says if the assistant cannot read it."""
    scope, content = await to_thread(caller.scope), await request.body()
    # Reading it may take seconds, so not on a thread that turns need.
    attachment, note = await run_in_threadpool(
        caller.desk.attachments.add, scope, conversation_id, name, content
    )
    return {"id": attachment.id, "name": attachment.name, "note": note}


@router.get("/{attachment_id}")
def download_attachment(attachment_id: str, caller: AnyCaller) -> Response:
    """Download an attachment."""
    return as_download(caller.desk.attachments.get(caller.scope(), attachment_id))


def as_download(attachment: Attachment) -> Response:
    """Never as a page of our origin, whatever it holds."""
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(attachment.name, safe='')}",
        "Content-Security-Policy": "sandbox",
    }
    media_type = PICTURES.get(PurePosixPath(attachment.name).suffix.lower(), "application/octet-stream")
    return Response(attachment.content, media_type=media_type, headers=headers)
