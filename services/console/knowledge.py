"""The Knowledge page, with its search tester, and the documents on it."""

from collections import Counter
from math import ceil
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Form, Response, UploadFile

from agent.corrections.mending import as_markdown, new_name
from agent.knowledge.search import SURE, are_near
from agent.reports.unanswered import dismiss
from kb_ingest.limits import MAX_DOCUMENT_BYTES
from kb_ingest.parsers import FORMATS
from kb_ingest.parsers.partials import Site
from kb_ingest.preview import as_html
from services.api.shapes import Str
from services.console.access import Admin, AnyOperator, Typed
from services.console.parameters import PageNumber, Words
from stores.errors import Conflict, InvalidInput, TooLarge
from stores.text import shorten

router = APIRouter(prefix="/knowledge")

DOCUMENTS_A_PAGE = 50
SECTIONS_A_PAGE = 100


@router.get("")
def knowledge(visit: AnyOperator, q: Words = "", named: Words = "", page: PageNumber = 1) -> Response:
    desk = visit.desk
    passages = desk.knowledge.search(q, limit=3) if q.strip() else []
    documents, total = desk.documents.find(named[:200], (page - 1) * DOCUMENTS_A_PAGE, DOCUMENTS_A_PAGE)
    visit.audit("view knowledge")
    return visit.page(
        "knowledge",
        q=q,
        passages=passages,
        is_sure=any(each.score >= SURE for each in passages),
        is_near=are_near([each.score for each in passages]),
        corrected=desk.knowledge.corrections.published().answering(q),
        named=named,
        documents=documents,
        total=total,
        page=page,
        pages=ceil(total / DOCUMENTS_A_PAGE),
        sources=[(source, desk.sources.failures(source)) for source in desk.sources.all()],
        syncing=desk.sources.syncing(),
        formats=",".join(FORMATS),
    )


@router.get("/document")
def preview(visit: Admin, name: Words, page: PageNumber = 1) -> Response:
    document = visit.desk.documents.get(name)
    sections, total = visit.desk.documents.sections(
        document.id, (page - 1) * SECTIONS_A_PAGE, SECTIONS_A_PAGE
    )
    visit.audit("view document", name)
    return visit.page(
        "document",
        document=document,
        sections=[(section, as_html(section.text)) for section in sections],
        page=page,
        pages=ceil(total / SECTIONS_A_PAGE),
    )


@router.post("/read-again")
def read_again(visit: Admin, name: Typed) -> Response:
    visit.desk.documents.read_again(name)
    visit.audit("read document again", name)
    return visit.done(f"/knowledge/document?{urlencode({'name': name})}", "Reading it again.")


@router.post("/taken")
def taken(visit: Admin, names: Annotated[list[Str], Form()]) -> list[str]:
    """For the page to ask before an upload replaces these."""
    return visit.desk.documents.taken(names)


@router.post("/upload")
def upload(visit: Admin, files: list[UploadFile], replace: Annotated[bool, Form()] = False) -> Response:
    names = [file.filename or "" for file in files]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InvalidInput(f"Nothing was uploaded: two files are named {twice[0]}. Rename one.")
    if (replaced := visit.desk.documents.taken(names)) and not replace:
        raise Conflict(
            f"Nothing was uploaded: there is already {_some(replaced)}. Remove it first, or rename yours."
        )
    contents = {name: file.file.read(MAX_DOCUMENT_BYTES + 1) for name, file in zip(names, files, strict=True)}
    site, refused = Site(names, contents.__getitem__), []
    for name in (name for name in names if not site.is_a_partial(name)):
        try:
            visit.desk.documents.upload(name, site.page(name, contents[name]))
            visit.audit("replace document" if name in replaced else "upload document", name)
        except InvalidInput as error:
            refused.append(f"{name}: {error}")
    if refused:
        raise InvalidInput(
            " ".join([f"{len(files) - len(refused)} of {len(files)} files were uploaded.", *refused])
        )
    return visit.done("/knowledge", f"Uploaded, and replaced {_some(replaced)}." if replaced else "Uploaded.")


def _some(names: list[str]) -> str:
    return shorten(names[0], 200) + (f" and {len(names) - 1} more" if names[1:] else "")


@router.post("/remove")
def remove(visit: Admin, name: Typed) -> Response:
    visit.desk.documents.remove(name)
    visit.audit("remove document", name)
    return visit.done("/knowledge", "Removed.")


@router.post("/answers")
def write_answer(
    visit: Admin, question: Typed, messages: Typed, action: Typed, answer: Typed = ""
) -> Response:
    """No page posts here, but scripts that were written against this form do."""
    if action != "publish":
        dismiss(visit.desk.database, messages.split())
        visit.audit("dismiss question")
        return visit.done("/knowledge", "Dismissed.")
    try:
        name = visit.desk.mending.publish(question, answer).document
    except TooLarge:  # for a correction, but not for a document
        name = new_name(question)
        visit.desk.documents.put(name, as_markdown(" ".join(question.split()), answer))
        dismiss(visit.desk.database, messages.split())
    visit.audit("write answer", name)
    return visit.done("/knowledge", f"Published as {name}.")
