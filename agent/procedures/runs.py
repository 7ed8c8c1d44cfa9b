"""How far a conversation has come in a procedure. It is stored with the reply, so the two never disagree."""

from dataclasses import asdict, dataclass, field
from datetime import timedelta
from enum import StrEnum
from typing import Any

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from stores.tables import Message, ProcedureRun, new_id, now
from stores.text import shorten

LAPSES_AFTER = timedelta(days=3)  # long enough for an answer by e-mail


class Status(StrEnum):
    RUNNING = "running"
    FINISHED = "finished"
    LEFT = "left"  # the customer gave up, or went on to something else
    STOPPED = "stopped"  # it needed a sign-in, had nothing to choose from, or its action was refused
    HANDED_OVER = "handed_over"


@dataclass(frozen=True)
class Passed:
    """A step that was carried out."""

    step: int
    value: Any = None  # a look-up's whole reply, or an answer
    shown: str = ""  # the answer as it was understood, or the words that were said
    note: str = ""  # for a colleague


@dataclass
class Run:
    name: str
    version: str
    id: str = field(default_factory=new_id)
    status: str = Status.RUNNING
    step: int = 0  # where it waits, or has ended
    asked_at: int = 0  # the position of the last reply that spoke for it
    trail: list[Passed] = field(default_factory=list)
    ahead: list[Passed] = field(default_factory=list)  # answers that outlived a change to an earlier one
    said: list[str] = field(default_factory=list)  # messages that may hold answers to later questions
    met: list[int] = field(default_factory=list)  # the questions that those have been searched for
    misses: int = 0  # answers in a row that were of no use
    detours: int = 0  # messages in a row about something else

    @property
    def story(self) -> str:
        notes = [f"- {shorten(each.note, 200)}" for each in self.trail if each.note]
        return "\n".join([f"Steps of {self.name} so far:", *notes]) if notes else f"Had begun {self.name}."


_COLUMNS = ("id", "name", "version", "status", "step", "asked_at")


def latest_run(session: Session, conversation_id: str) -> Run | None:
    its_own = select(ProcedureRun).where(
        ProcedureRun.conversation_id == conversation_id, ProcedureRun.updated_at > now() - LAPSES_AFTER
    )
    if (row := session.scalar(its_own.order_by(ProcedureRun.created_at.desc()).limit(1))) is None:
        return None
    passed: dict[str, Any] = {
        name: [Passed(**each) for each in row.state[name]] for name in ("trail", "ahead")
    }
    return Run(**{name: getattr(row, name) for name in _COLUMNS}, **row.state | passed)


def keep_run(session: Session, run: Run, reply: Message) -> None:
    """A conversation is in one procedure at a time."""
    end_run(session, reply.conversation_id, Status.LEFT)
    state = asdict(run)
    columns = {name: state.pop(name) for name in _COLUMNS}
    ids = {"customer_id": reply.customer_id, "conversation_id": reply.conversation_id}
    session.merge(ProcedureRun(**ids, **columns, state=state, updated_at=now()))


def end_run(session: Session, conversation_id: str, status: Status) -> None:
    running = ProcedureRun.conversation_id == conversation_id, ProcedureRun.status == Status.RUNNING
    session.execute(update(ProcedureRun).where(*running).values(status=status))
