"""How far an action has come. It is a step's note, a record's status, and names the reply that tells of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from agent.conversations.window import Window
from agent.endpoints import Values
from agent.evidence import Result


class Progress(StrEnum):
    NEEDS_SIGN_IN = "needs_sign_in"
    NEEDS_VALUES = "needs_values"
    NEEDS_CONFIRMATION = "needs_confirmation"
    NEEDS_YES_OR_NO = "needs_yes_or_no"  # the same question again
    DECLINED = "declined"  # by the customer
    # Once it is confirmed, it has a record:
    NEEDS_APPROVAL = "needs_approval"
    REJECTED = "rejected"  # by an operator
    SENDING = "sending"
    DONE = "done"
    REFUSED = "refused"  # by the company's API
    FAILED = "failed"  # it did not get there
    UNKNOWN = "unknown"


CONFIRMING = (Progress.NEEDS_CONFIRMATION, Progress.NEEDS_YES_OR_NO)


def action_step(steps: Sequence[Result]) -> Result | None:
    """The last, since a procedure may tell of one action and go on to the next."""
    return next((step for step in reversed(steps) if step.note in tuple(Progress)), None)


@dataclass(frozen=True)
class Pending:
    """What our last reply asked for: values, or a confirmation."""

    reply_id: str
    step: Result
    is_repeated: bool  # the reply before it asked the same
    was_asked_before: bool  # any earlier reply did

    @property
    def values(self) -> Values:
        return self.step.call.arguments or {}

    @property
    def is_confirming(self) -> bool:
        return self.step.note in CONFIRMING


def last_steps(window: Window) -> list[Result | None]:
    """For each reply, newest first, its step of an action."""
    replies = [entry for entry in reversed(window.earlier) if entry.message.role != "user"]
    return [action_step([step for steps in entry.rounds for step in steps]) for entry in replies]


def pending_in(window: Window) -> Pending | None:
    """What the last reply asked for. Only that reply stores it, so any later reply cancels it."""
    reply = next((entry.message for entry in reversed(window.earlier) if entry.message.role != "user"), None)
    step, *before = last_steps(window) or [None]
    if not (reply and reply.awaits and step):
        return None
    asked_the_same = [each is not None and each.detail == step.detail for each in before]
    return Pending(reply.id, step, is_repeated=any(asked_the_same[:1]), was_asked_before=any(asked_the_same))
