"""One form for an answer: from a bad reply, an unanswered question or a proposal, and for editing it later."""

from collections.abc import Callable
from typing import Annotated, Any
from urllib.parse import urlencode

from anyio import from_thread
from fastapi import APIRouter, Form, Response
from pydantic import BaseModel

from agent.corrections.published import MAX_ANSWER, MAX_QUESTION, Correction
from agent.improving.occasion import Occasion, occasion_of
from services.api.errors import explain
from services.api.shapes import Str
from services.console.access import Admin, Typed, Visit
from services.evaluation.saved import try_out
from services.web.markdown import as_html
from stores.errors import Conflict, InvalidInput

router = APIRouter()


class Written(BaseModel):
    question: Str = ""
    answer: Str = ""
    wordings: Str = ""  # one to a line
    also: list[Str] = []  # customers' wordings that were ticked
    message: Str = ""  # the id of the one that led here

    def parts(self) -> tuple[str, str, list[str]]:
        return self.question, self.answer, [*self.wordings.splitlines(), *self.also]


Sent = Annotated[Written, Form()]


@router.get("/corrections/new")
def new_correction(visit: Admin, message: str = "") -> Response:
    if not message:
        return _form(visit, Written())
    occasion = _occasion(visit, message)
    answering = visit.desk.knowledge.corrections.published().answering(occasion.question)
    written = Written(question=occasion.masked, message=message)
    return _form(visit, written, occasion=occasion, answering=answering and answering.correction)


@router.post("/corrections")
def publish(visit: Admin, written: Sent) -> Response:
    return _save(visit, written, "write answer", lambda: visit.desk.mending.publish(*written.parts()))


@router.get("/corrections/{correction_id}")
def correction_page(correction_id: str, visit: Admin, message: str = "") -> Response:
    trial = message and _occasion(visit, message).question
    return _stored_form(visit, correction_id, trial=trial)


@router.post("/corrections/{correction_id}")
def edit(correction_id: str, visit: Admin, written: Sent) -> Response:
    mending = visit.desk.mending
    shown = {"correction": mending.get(correction_id)}
    return _save(
        visit, written, "edit answer", lambda: mending.edit(correction_id, *written.parts()), **shown
    )


@router.post("/corrections/{correction_id}/try")
def try_it(correction_id: str, visit: Admin, trial: Typed) -> Response:
    return _stored_form(visit, correction_id, trial=trial, result=from_thread.run(try_out, visit.desk, trial))


@router.post("/corrections/{correction_id}/remove")
def remove(correction_id: str, visit: Admin) -> Response:
    visit.audit("remove answer", visit.desk.mending.remove(correction_id).document)
    return visit.done("/improve/corrections", "Removed. The documents answer that question again.")


@router.get("/proposals/{proposal_id}")
def proposal_page(proposal_id: str, visit: Admin) -> Response:
    proposal = visit.desk.proposals.get(proposal_id)
    visit.audit("view proposal", proposal_id)
    answering = visit.desk.knowledge.corrections.published().answering(proposal.question)
    written = Written(question=proposal.question, answer=proposal.answer)
    return _form(visit, written, proposal=proposal, answering=answering and answering.correction)


@router.post("/proposals/{proposal_id}")
def approve(proposal_id: str, visit: Admin, written: Sent) -> Response:
    proposals = visit.desk.proposals
    shown = {"proposal": proposals.get(proposal_id)}
    return _save(
        visit, written, "approve proposal", lambda: proposals.approve(proposal_id, *written.parts()), **shown
    )


@router.post("/proposals/{proposal_id}/dismiss")
def dismiss(proposal_id: str, visit: Admin) -> Response:
    visit.desk.proposals.dismiss(proposal_id)
    visit.audit("dismiss proposal", proposal_id)
    return visit.done("/improve", "Dismissed.")


def _occasion(visit: Visit, message_id: str) -> Occasion:
    occasion = occasion_of(visit.desk.database, visit.desk.index, visit.desk.knowledge, message_id)
    visit.audit("view conversation", occasion.conversation_id)
    return occasion


def _save(
    visit: Visit, written: Written, action: str, store: Callable[[], Correction], **shown: Any
) -> Response:
    """A refusal shows the form again, with what was typed."""
    try:
        correction = store()
    except (InvalidInput, Conflict) as error:
        page = _form(visit, written, error=str(error), **shown)
        page.status_code, _ = explain(error)
        return page
    visit.audit(action, correction.document)
    query = f"?{urlencode({'message': written.message})}" if written.message else ""
    return visit.done(
        f"/corrections/{correction.id}{query}", "Published. Customers get this answer from now on."
    )


def _stored_form(visit: Visit, correction_id: str, **shown: Any) -> Response:
    correction = visit.desk.mending.get(correction_id)
    written = Written(
        question=correction.question, answer=correction.answer, wordings="\n".join(correction.wordings)
    )
    return _form(visit, written, correction=correction, **shown)


def _form(visit: Visit, written: Written, **shown: Any) -> Response:
    limits = {"max_question": MAX_QUESTION, "max_answer": MAX_ANSWER}
    return visit.page("correction", written=written, as_html=as_html, **limits, **shown)
