"""The turn's check, for a draft that was written elsewhere."""

from typing import Annotated

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field

from agent.answer.judge import Case
from agent.events import Usage
from services.api.auth import TheDesk, backend_only
from services.api.shapes import Str
from stores.errors import TooLarge
from stores.text import sentences

router = APIRouter(prefix="/v1", tags=["evaluation"], dependencies=[Depends(backend_only)])

MOST_SENTENCES = 100


class Draft(BaseModel):
    question: Annotated[Str, Field(max_length=32_000)]
    passages: list[Annotated[Str, Field(max_length=20_000)]] = Field(max_length=20)
    draft: Annotated[Str, Field(max_length=10_000)]


class CheckedSentence(BaseModel):
    text: str
    sent: bool
    reason: str


class Checked(BaseModel):
    whole: bool = Field(description="Whether every sentence passed. Only then would a turn send it.")
    text: str = Field(description="The sentences that passed.")
    sentences: list[CheckedSentence]


@router.post("/checks")
async def check_draft(body: Draft, desk: TheDesk) -> Checked:
    """Check a draft against passages, as a turn does, without a rewrite."""
    if len(sentences(body.draft)) > MOST_SENTENCES:
        raise TooLarge(f"A draft may have {MOST_SENTENCES} sentences.")
    report = await (await desk.checker()).check(
        body.draft, Case.of_passages(body.question, body.passages), Usage(), in_full=True
    )
    return Checked(
        whole=not report.faults,
        text=" ".join(each.sentence for each in report.verdicts if each.passes)
        if report.faults
        else body.draft.strip(),
        sentences=[
            CheckedSentence(text=each.sentence, sent=each.passes, reason=each.reason)
            for each in report.verdicts
        ],
    )
