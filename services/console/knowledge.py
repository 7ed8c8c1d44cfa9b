"""Documents, sources, a search tester, and the questions that still need an article."""

import secrets
from typing import Annotated

from fastapi import APIRouter, Form, Query, Response, UploadFile

from agent.knowledge.find import ENOUGH
from agent.knowledge.sections import matches
from agent.reports.unanswered import dismiss, gaps
from kb_ingest.parsers import FORMATS
from kb_ingest.sources.sync import DAILY, SourceKind
from services.console.access import Admin, AnyOperator, Typed
from stores.errors import InvalidInput
from stores.text import terms

router = APIRouter(prefix="/knowledge")

SHOWN = 300


@router.get("")
def knowledge(visit: AnyOperator, q: Annotated[str, Query(max_length=2000)] = "") -> Response:
    desk = visit.desk
    passages = desk.knowledge.search(q) if q.strip() else []
    documents = sorted(desk.documents.all(), key=lambda document: document.status == "ready")
    visit.audit("view knowledge")
    return visit.page(
        "knowledge",
        q=q,
        passages=passages,
        is_enough=any(
            each.strength >= ENOUGH
            for each in matches(desk.database, desk.knowledge.vocabulary(), q, passages)
        ),
        gaps=gaps(desk.database, desk.index)[:20],
        documents=documents[:SHOWN],
        total=len(documents),
        sources=desk.sources.all(),
        formats=",".join(FORMATS),
    )


@router.post("/upload")
def upload(visit: Admin, files: list[UploadFile]) -> Response:
    for file in files:
        visit.desk.documents.put(file.filename or "", file.file.read())
        visit.audit("upload document", str(file.filename))
    return visit.done("/knowledge", "Uploaded.")


@router.post("/remove")
def remove(visit: Admin, name: Typed) -> Response:
    visit.desk.documents.remove(name)
    visit.audit("remove document", name)
    return visit.done("/knowledge", "Removed.")


@router.post("/sources")
def add_source(visit: Admin, kind: Annotated[SourceKind, Form()], location: Typed) -> Response:
    source_id, _ = visit.desk.sources.add(kind, location.strip(), DAILY)
    visit.audit("add source", source_id)
    return visit.done("/knowledge", "Syncing now, and then daily.")


@router.post("/sources/{source_id}/remove")
def remove_source(source_id: str, visit: Admin) -> Response:
    visit.desk.sources.remove(source_id)
    visit.audit("remove source", source_id)
    return visit.done("/knowledge", "Removed, with its documents.")


@router.post("/answers")
def write_answer(
    visit: Admin, question: Typed, messages: Typed, action: Typed, answer: Typed = ""
) -> Response:
    name = ""
    if action == "publish":
        if not answer.strip():
            raise InvalidInput("Write the answer first.")
        name = f"answers/{'-'.join(terms(question)[:6])}-{secrets.token_hex(3)}.md"
        visit.desk.documents.put(name, f"# {' '.join(question.split())}\n\n{answer}".encode())
    dismiss(visit.desk.database, messages.split())
    visit.audit("write answer" if name else "dismiss question", name)
    return visit.done("/knowledge", f"Published as {name}." if name else "Dismissed.")
