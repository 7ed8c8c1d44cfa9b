"""The Knowledge page, with its search tester, and the documents on it."""

from collections import Counter
from contextlib import suppress
from math import ceil
from typing import Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Response, UploadFile

from agent.knowledge.search import SURE, are_near
from kb_ingest.limits import MAX_DOCUMENT_BYTES
from kb_ingest.parsers import FORMATS
from kb_ingest.parsers.partials import Site
from kb_ingest.preview import as_html
from kb_ingest.sources.registry import has_failed
from services.console.access import Admin, AnyOperator, Typed
from services.console.forms import AreYouSure, PageNumber, Pressed, Saving, Words, change_audience
from stores.audiences import Viewer, attributes_in, read_audience
from stores.errors import InvalidInput, NotFound
from stores.text import shorten

router = APIRouter(prefix="/knowledge")

DOCUMENTS_A_PAGE = 50
SECTIONS_A_PAGE = 100


@router.get("")
def knowledge(
    visit: AnyOperator,
    q: Words = "",
    asker: Literal["operator", "customer"] = "operator",
    attributes: Words = "",
    named: Words = "",
    page: PageNumber = 1,
) -> Response:
    desk, problem = visit.desk, ""
    try:
        viewer = Viewer(attributes_in(attributes), sees_all=asker == "operator" and not attributes.strip())
    except InvalidInput as error:
        viewer, problem = Viewer(), str(error)
    theirs = desk.knowledge.seen_by(viewer)
    passages = theirs.search(q, limit=3) if q.strip() and not problem else []
    documents, total = desk.documents.find(named[:200], (page - 1) * DOCUMENTS_A_PAGE, DOCUMENTS_A_PAGE)
    visit.audit("view knowledge")
    return visit.page(
        "knowledge",
        400 if problem else 200,
        problem=problem,
        q=q,
        as_a_customer=not viewer.sees_all,
        attributes=attributes,
        audiences=desk.documents.audiences([each.document for each in passages]),
        passages=passages,
        is_sure=any(each.score >= SURE for each in passages),
        is_near=are_near([each.score for each in passages]),
        corrected=theirs.published().answering(q),
        named=named,
        documents=documents,
        total=total,
        page=page,
        pages=ceil(total / DOCUMENTS_A_PAGE),
        sources=[(source, desk.sources.failures(source)) for source in desk.sources.all()],
        has_failed=has_failed,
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


@router.post("/audience")
def set_audience(visit: Admin, saving: Saving, name: Typed, audience: Typed = "") -> Response:
    documents = visit.desk.documents
    change_audience(visit, saving, name, documents.get(name).audience, audience, documents.set_audience)
    return visit.done(f"/knowledge/document?{urlencode({'name': name})}", "Saved. It holds from now on.")


@router.post("/upload")
def upload(visit: Admin, files: list[UploadFile], audience: Typed = "", insist: Pressed = False) -> Response:
    """With no audience, a document that is replaced keeps its own."""
    documents, wanted = visit.desk.documents, read_audience(audience) if audience.strip() else None
    names = [file.filename or "" for file in files]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InvalidInput(f"Nothing was uploaded: two files are named {twice[0]}. Rename one.")
    contents = {name: file.file.read(MAX_DOCUMENT_BYTES + 1) for name, file in zip(names, files, strict=True)}
    replaced = [name for name in documents.audiences(names) if not documents.holds(name, contents[name])]
    if replaced and not insist:
        raise AreYouSure(
            f"Nothing was uploaded yet: there is already {_some(replaced)}.", "Replace what is there"
        )
    site, refused = Site(names, contents.__getitem__), []
    for name in (name for name in names if not site.is_a_partial(name)):
        try:
            documents.upload(name, site.page(name, contents[name]), audience=wanted)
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
    with suppress(NotFound):
        visit.desk.sources.remove_document(name)
        visit.audit("remove document", name)
    return visit.done("/knowledge", "Removed. No sync brings it back.")
