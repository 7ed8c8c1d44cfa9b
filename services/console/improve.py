"""The Improve pages: unanswered questions, proposals, corrections and saved questions."""

from math import ceil
from typing import Any

from fastapi import APIRouter, Response

from agent.reports.unanswered import dismiss, gaps
from services.console.access import Admin, AnyOperator, Typed, Visit
from services.console.forms import PageNumber, Words
from services.evaluation.saved import standing, start_run

router = APIRouter(prefix="/improve")

A_PAGE = 50


@router.get("")
def to_do(visit: AnyOperator) -> Response:
    desk = visit.desk
    visit.audit("view unanswered questions")
    return visit.page(
        "improve",
        gaps=gaps(desk.database, desk.index, desk.knowledge)[:A_PAGE],
        proposals=desk.proposals.newest(),
        proposed=desk.proposals.count(),
    )


@router.post("/dismiss")
def dismiss_questions(visit: Admin, messages: Typed) -> Response:
    dismiss(visit.desk.database, messages.split())
    visit.audit("dismiss question")
    return visit.done("/improve", "Dismissed.")


@router.get("/corrections")
def list_corrections(visit: AnyOperator, q: Words = "", page: PageNumber = 1) -> Response:
    found = [each for each in visit.desk.mending.all() if q.strip().casefold() in each.text.casefold()]
    return _paged(visit, "corrections", found, page, q=q)


@router.get("/saved-questions")
def saved_questions(visit: AnyOperator, page: PageNumber = 1) -> Response:
    now = standing(visit.desk)
    return _paged(visit, "saved_questions", now.questions, page, standing=now)


@router.post("/saved-questions/run")
def run_saved_questions(visit: Admin) -> Response:
    start_run(visit.desk)
    visit.audit("run saved questions")
    return visit.done("/improve/saved-questions")


def _paged(visit: Visit, template: str, items: list[Any], page: int, **values: Any) -> Response:
    listed = items[(page - 1) * A_PAGE : page * A_PAGE]
    return visit.page(template, listed=listed, page=page, pages=ceil(len(items) / A_PAGE), **values)
