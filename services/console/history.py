"""Importing past tickets, and taking questions for an evaluation from them."""

from fastapi import APIRouter, Response, UploadFile

from agent.history.past_tickets import evaluation_questions
from services.api.history import import_file
from services.console.access import Admin
from services.console.spreadsheet import as_csv
from stores.audiences import as_text

router = APIRouter(prefix="/improve")


@router.post("/import")
def import_tickets(visit: Admin, file: UploadFile) -> Response:
    counts = import_file(visit.desk, visit.operator.name, file.file.read(), visit.zone)
    return visit.done(
        "/improve",
        f"Tickets imported: {counts.imported:,}. There already: {counts.skipped:,}. Proposals appear here as they are made.",
    )


@router.get("/questions.csv")
def questions(visit: Admin) -> Response:
    visit.audit("export questions")
    proposed = evaluation_questions(visit.desk.database, visit.desk.proposer)
    rows = ([each.question, each.answer, as_text(each.conversation.attributes)] for each in proposed)
    return as_csv("questions", ["question", "answer", "attributes"], rows, visit.zone)
