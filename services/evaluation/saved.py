"""Every wording of every correction is a saved question. A run asks them all, and keeps the run before."""

from asyncio import to_thread
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import delete, exists, select, update

from agent.corrections.published import Correction
from agent.events import Outcome
from services.evaluation.marking import Mark, without_an_answer
from services.evaluation.rehearsal import Result, rehearsal
from services.wiring import Desk
from stores.audiences import STAFF, attributes_in
from stores.index import hold_knowledge
from stores.jobs import enqueue
from stores.tables import Job, SavedQuestion, now

ASK_SAVED = "ask_saved_questions"

Change = Literal["broken", "mended", "reworded", "new"]


@dataclass(frozen=True)
class Asked:
    correction_id: str
    question: str
    mark: str | None = None  # None until it has been asked
    reply: str | None = None
    change: Change | None = None  # since the run before
    mark_before: str | None = None
    reply_before: str | None = None


@dataclass(frozen=True)
class Standing:
    questions: list[Asked]  # those that are not right come first, and then those that changed
    right: int
    waiting: int  # in the run that is under way
    asked_at: datetime | None
    error: str | None  # why the run is held up, or has stopped


def standing(desk: Desk) -> Standing:
    with desk.database.no_customer() as session:
        job = session.scalar(select(Job).where(Job.lane == ASK_SAVED).order_by(Job.id.desc()))
        rows = {(row.document_id, row.question): row for row in session.scalars(select(SavedQuestion))}
    questions = [_as_asked(*key, rows.get(key)) for key in _saved(desk)]
    due = sum(row.is_due for row in rows.values())
    return Standing(
        sorted(questions, key=lambda each: (each.mark in (None, Mark.RIGHT), each.change in (None, "new"))),
        right=sum(each.mark == Mark.RIGHT for each in questions),
        waiting=due if job and not job.failed else 0,
        asked_at=max((row.asked_at for row in rows.values() if row.asked_at), default=None),
        error=job.error if job and due else None,
    )


def start_run(desk: Desk) -> None:
    """A run that is under way goes on, and takes in any new questions."""
    with desk.database.no_customer() as session:
        hold_knowledge(session)  # so no correction is removed meanwhile, and starts take turns
        new = set(_saved(desk))
        is_under_way = session.scalar(select(exists().where(SavedQuestion.is_due)))
        for row in session.scalars(select(SavedQuestion)).all():
            if (key := (row.document_id, row.question)) not in new:
                session.delete(row)
            elif not is_under_way:
                row.is_due, row.mark_before, row.reply_before = True, row.mark, row.reply
            new.discard(key)
        session.add_all(SavedQuestion(document_id=id_, question=question) for id_, question in new)
        session.execute(delete(Job).where(Job.lane == ASK_SAVED, Job.failed))
        enqueue(session, ASK_SAVED, ASK_SAVED)


async def ask_saved_questions(desk: Desk) -> None:
    """Each result is stored as it comes, so another worker can take the run up where it stopped."""
    while row := await to_thread(_next_due, desk):
        audience = next(
            (each.audience for each in await to_thread(desk.mending.all) if each.id == row.document_id), ""
        )
        result = await try_out(desk, row.question, audience)
        await to_thread(_record, desk, row, result)


async def try_out(desk: Desk, question: str, audience: str) -> Result:
    """As a customer in that audience. None is among the staff."""
    async with rehearsal(desk, desk.settings.strategy) as customer:
        return await customer.ask(question, attributes={} if audience == STAFF else attributes_in(audience))


def _saved(desk: Desk) -> list[tuple[str, str]]:
    return [
        (each.id, question)
        for each in desk.mending.all()
        if each.audience != STAFF
        for question in each.questions
    ]


def _next_due(desk: Desk) -> SavedQuestion | None:
    with desk.database.no_customer() as session:
        return session.scalar(select(SavedQuestion).where(SavedQuestion.is_due).limit(1))


def _record(desk: Desk, row: SavedQuestion, result: Result) -> None:
    correction = next((each for each in desk.mending.all() if each.id == row.document_id), None)
    ours = update(SavedQuestion).filter_by(document_id=row.document_id, question=row.question)
    with desk.database.no_customer() as session:
        session.execute(
            ours.values(is_due=False, asked_at=now(), mark=_mark(correction, result), reply=result.answer)
        )


def _mark(correction: Correction | None, result: Result) -> Mark:
    """Right if the reply is the correction, word for word or in the customer's language."""
    is_right = correction and (
        correction.answer in result.answer
        or (
            result.outcome in (Outcome.ANSWERED, Outcome.QUOTED) and result.retrieved == [correction.document]
        )
    )
    return without_an_answer(result.outcome, result.awaits) or (Mark.RIGHT if is_right else Mark.WRONG)


def _as_asked(correction_id: str, question: str, row: SavedQuestion | None) -> Asked:
    if row is None or row.is_due:
        return Asked(correction_id, question)
    return Asked(
        correction_id, question, row.mark, row.reply, _change(row), row.mark_before, row.reply_before
    )


def _change(row: SavedQuestion) -> Change | None:
    if row.mark_before is None:
        return "new"
    if (row.mark == Mark.RIGHT) != (row.mark_before == Mark.RIGHT):
        return "mended" if row.mark == Mark.RIGHT else "broken"
    return "reworded" if row.reply != row.reply_before else None
