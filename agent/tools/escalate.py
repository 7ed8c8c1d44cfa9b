"""Handing the conversation to a person."""

from asyncio import to_thread
from dataclasses import dataclass

from pydantic import Field

from agent.context import Context
from agent.evidence import ESCALATE, Note, Result
from agent.handoff.reasons import NO_SUMMARY, Reason, reason_for_topic
from agent.handoff.tickets import Tickets
from agent.procedures.runs import Run
from agent.steps import Step, Words
from stores.text import shorten

A_MODELS_REASONS = (
    Reason.ASKED_FOR_A_PERSON,
    Reason.TASK,
    Reason.DISPUTE,
    Reason.SECURITY,
    Reason.UPSET,
    Reason.NO_ANSWER,
)
NAMED = {reason.name.lower(): reason for reason in A_MODELS_REASONS}


class Escalate(Step):
    """Open a ticket, so that a person takes over after this reply. To answer as well, search in the same go."""

    tool = ESCALATE
    # Beside ours, a reason can be an operator's topic, a channel's, or a model's own words.
    reason: Words = Field(description="Why", json_schema_extra={"enum": list(NAMED)})
    summary: Words = Field(NO_SUMMARY, description="For your colleague: the issue, and what was tried")


@dataclass(frozen=True)
class Escalator:
    tickets: Tickets

    async def __call__(self, context: Context, step: Escalate, run: Run | None = None) -> Result:
        if not context.turn.is_draft:
            await to_thread(
                self.tickets.open, context.turn, NAMED.get(step.reason, step.reason), step.summary, run
            )
        return Result(step.call(), note=Note.HANDED_OVER, succeeded=True)


def task_for_staff(message: str) -> Escalate:
    return Escalate(reason=Reason.TASK, summary=f"Issue: {shorten(' '.join(message.split()), 1000)}")


def for_a_topic(name: str) -> Escalate:
    return Escalate(reason=reason_for_topic(name))
