"""Which fixed replies tell of an action, and the outcome that goes with them."""

from agent.actions.perform import REASONS
from agent.actions.progress import CONFIRMING, Progress
from agent.events import Awaited, Outcome


def replies_for(progress: str) -> tuple[str, str]:
    """The names of the replies before and after the step's own words. Either may be empty."""
    opening = "" if progress == Progress.NEEDS_CONFIRMATION else f"action_{progress}"
    return opening, "handoff" if progress in REASONS else "offer" if progress == Progress.REFUSED else ""


def outcome_of(progress: str) -> Outcome:
    if progress in REASONS:
        return Outcome.ESCALATED
    return Outcome.ABSTAINED if progress == Progress.REFUSED else Outcome.ANSWERED


def awaited_by(progress: str) -> Awaited | None:
    if progress in CONFIRMING:
        return "confirmation"
    return "clarification" if progress == Progress.NEEDS_VALUES else None
