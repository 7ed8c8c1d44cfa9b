"""Corrections, proposals, saved questions and steering."""

import json
from datetime import datetime

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field

from agent.improving.steering import Changes, Overview
from services.access.audit import BACK_END
from services.api.auth import TheDesk, backend_only
from services.api.shapes import FromRow, Str
from services.evaluation.saved import Standing, standing, start_run
from services.wiring import Desk

router = APIRouter(prefix="/v1", tags=["improving"], dependencies=[Depends(backend_only)])


class Answer(BaseModel):
    question: Str = Field(description="Customers see it, as the title of the answer's source.")
    answer: Str = Field(description="Markdown. It is sent word for word.")
    wordings: list[Str] = Field([], description="Other ways to ask the question. No customer sees them.")
    audience: Str | None = Field(None, description="Default: the one that it has, or everyone.")


class CorrectionView(FromRow):
    id: str
    question: str
    answer: str
    wordings: list[str]
    audience: str
    document: str = Field(description="Its name among the documents, and in citations.")
    updated_at: datetime


class ProposalView(FromRow):
    id: str
    question: str
    answer: str
    by_model: bool = Field(description="If not, it is the operator's reply with details masked.")
    conversation_id: str
    ticket_id: str
    created_at: datetime


@router.get("/corrections")
def list_corrections(desk: TheDesk) -> dict[str, list[CorrectionView]]:
    """List the corrections, the newest first."""
    return {"corrections": [CorrectionView.model_validate(each) for each in desk.mending.all()]}


@router.post("/corrections")
def publish_correction(body: Answer, desk: TheDesk) -> CorrectionView:
    """Give a question its right answer, which wins over the documents at once."""
    correction = desk.mending.publish(body.question, body.answer, body.wordings, body.audience or "")
    desk.audit.record(BACK_END, "write answer", correction.document)
    return CorrectionView.model_validate(correction)


@router.put("/corrections/{correction_id}")
def edit_correction(correction_id: str, body: Answer, desk: TheDesk) -> CorrectionView:
    """Replace a correction's question, answer and wordings."""
    correction = desk.mending.edit(correction_id, body.question, body.answer, body.wordings, body.audience)
    desk.audit.record(BACK_END, "edit answer", correction.document)
    return CorrectionView.model_validate(correction)


@router.delete("/corrections/{correction_id}")
def remove_correction(correction_id: str, desk: TheDesk) -> dict[str, str]:
    """Remove a correction, with its saved questions."""
    desk.audit.record(BACK_END, "remove answer", desk.mending.remove(correction_id).document)
    return {"id": correction_id, "status": "deleted"}


@router.get("/proposals")
def list_proposals(desk: TheDesk) -> dict[str, list[ProposalView]]:
    """List the newest 100 answers that were proposed from resolved tickets."""
    return {"proposals": [ProposalView.model_validate(each) for each in desk.proposals.newest()]}


@router.post("/proposals/{proposal_id}/approve")
def approve_proposal(proposal_id: str, body: Answer, desk: TheDesk) -> CorrectionView:
    """Publish a proposal as a correction. The body is the text as you have read or edited it."""
    correction = desk.proposals.approve(
        proposal_id, body.question, body.answer, body.wordings, body.audience or ""
    )
    desk.audit.record(BACK_END, "approve proposal", correction.document)
    return CorrectionView.model_validate(correction)


@router.delete("/proposals/{proposal_id}")
def dismiss_proposal(proposal_id: str, desk: TheDesk) -> dict[str, str]:
    """Dismiss a proposal, and delete its text."""
    desk.proposals.dismiss(proposal_id)
    desk.audit.record(BACK_END, "dismiss proposal", proposal_id)
    return {"id": proposal_id, "status": "deleted"}


@router.get("/saved-questions")
def read_saved_questions(desk: TheDesk) -> Standing:
    """List the saved questions, with each one's last result and what changed since the run before."""
    return standing(desk)


@router.post("/saved-questions/run", status_code=202)
def run_saved_questions(desk: TheDesk) -> Standing:
    """Start asking the saved questions. The run is over when `waiting` is 0."""
    start_run(desk)
    return standing(desk)


@router.get("/steering")
def read_steering(desk: TheDesk) -> Overview:
    """Give the tone, guidance, target for a first reply, topics for people and fixed replies, and say what set each."""
    return desk.steering.overview()


@router.patch("/steering")
def change_steering(body: Changes, desk: TheDesk) -> Overview:
    """Change any of them, on every replica. Null gives a value back to the profile file."""
    steer(desk, BACK_END, body)
    return desk.steering.overview()


def steer(desk: Desk, operator: str, changes: Changes) -> None:
    for key, value in desk.steering.change(changes).items():
        said = "" if value is None else json.dumps(value, ensure_ascii=False)
        desk.audit.record(operator, f"{'reset' if value is None else 'set'} {key}", said)
