"""The pause and the rollout, which decide what comes to the inbox."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from services.console.access import Admin

router = APIRouter()


@router.post("/pause")
def pause(visit: Admin, paused: Annotated[bool, Form()]) -> Response:
    visit.desk.pause.set(paused)
    visit.audit("pause" if paused else "resume")
    return visit.done(
        "/inbox", "" if paused else "Resumed. The assistant answers those whom nobody had taken."
    )


@router.post("/rollout")
def rollout(visit: Admin, percent: Annotated[float, Form(ge=0, le=100, allow_inf_nan=False)]) -> Response:
    visit.desk.rollout.set(percent / 100)
    visit.audit("set rollout", str(percent / 100))
    return visit.done("/inbox", f"The assistant answers {percent:g}% of customers itself.")
