"""The pause and the rollout, which decide whom the assistant answers itself."""

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field

from services.access.audit import BACK_END
from services.api.auth import TheDesk, backend_only

router = APIRouter(prefix="/v1", tags=["tickets"], dependencies=[Depends(backend_only)])


class Paused(BaseModel):
    paused: bool


class Share(BaseModel):
    share: float = Field(ge=0, le=1, strict=True, allow_inf_nan=False)


@router.get("/pause")
def read_pause(desk: TheDesk) -> Paused:
    """See whether the assistant is paused."""
    return Paused(paused=bool(desk.pause.reason()))


@router.put("/pause")
def set_pause(body: Paused, desk: TheDesk) -> Paused:
    """Pause the assistant, so that every message goes to people, or resume it."""
    desk.pause.set(body.paused)
    return body


@router.get("/rollout")
def read_rollout(desk: TheDesk) -> Share:
    """Read the share of customers whom the assistant answers itself."""
    return Share(share=desk.rollout.share())


@router.put("/rollout")
def set_rollout(body: Share, desk: TheDesk) -> Share:
    """Set that share, from 0 to 1. The other customers go to people, for whom the assistant drafts."""
    desk.rollout.set(body.share)
    desk.audit.record(BACK_END, "set rollout", str(body.share))
    return body
