"""One form for an answer: from a bad reply, an unanswered question or a proposal, and for editing it later."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated, Any
from urllib.parse import urlencode

from anyio import from_thread
from fastapi import APIRouter, Depends, Form, Response

from agent.corrections.published import MAX_ANSWER, MAX_QUESTION, Correction
from agent.improving.occasion import Occasion, occasion_of
from services.api.shapes import Str
from services.console.access import Admin, Typed, Visit
from services.console.forms import Saving
from services.evaluation.saved import try_out
from stores.audiences import STAFF, Viewer, all_of, as_text, as_written
from stores.errors import NotFound
from stores.sql import EVERYONE

router = APIRouter()


@dataclass(frozen=True)
class Written:
    question: Typed = ""
    answer: Typed = ""
    wordings: Typed = ""  # one to a line
    audience: Typed = ""
    also: Annotated[tuple[Str, ...], Form()] = ()  # customers' wordings that were ticked
    message: Typed = ""  # the id of the one that led here

    @classmethod
    def of(cls, correction: Correction) -> "Written":
        wordings = "\n".join(correction.wordings)
        return cls(
            question=correction.question,
            answer=correction.answer,
            wordings=wordings,
            audience=correction.audience,
        )

    @property
    def content(self) -> list[str]:
        """To tell whether two say the same."""
        return [" ".join(each.split()) for each in (self.question, self.answer, self.wordings, self.audience)]

    def parts(self) -> tuple[str, str, list[str], str]:
        return self.question, self.answer, [*self.wordings.splitlines(), *self.also], self.audience


Sent = Annotated[Written, Depends(Written)]


@router.get("/corrections/new")
def new_correction(visit: Admin, message: str = "", separate: bool = False) -> Response:
    """A reply that came from a correction is mended in that one."""
    if not message:
        return _form(visit, Written())
    occasion = _occasion(visit, message)
    cited = [each["document"] for each in occasion.reply.citations] if occasion.reply else []
    if not separate and (
        own := next((each for each in visit.desk.mending.all() if each.document in cited), None)
    ):
        written = replace(Written.of(own), message=message)
        return _form(visit, written, correction=own, trial=occasion.question, gave_the_reply=True)
    answering = visit.desk.knowledge.corrections.published(Viewer(occasion.attributes)).answering(
        occasion.question
    )
    # What replaces a restricted page's answer is for that page's readers.
    audience = as_written(all_of(*visit.desk.documents.audiences(cited).values()))
    written = Written(question=occasion.masked, audience=audience, message=message)
    return _form(visit, written, occasion=occasion, answering=answering and answering.correction)


@router.post("/corrections")
def publish(visit: Admin, written: Sent, saving: Saving) -> Response:
    _ask_about_a_rival(visit, written, saving)
    return _published(visit, written, "write answer", visit.desk.mending.publish(*written.parts()))


@router.get("/corrections/{correction_id}")
def correction_page(correction_id: str, visit: Admin, message: str = "") -> Response:
    correction, trial = visit.desk.mending.get(correction_id), message and _occasion(visit, message).question
    return _form(visit, Written.of(correction), correction=correction, trial=trial)


@router.post("/corrections/{correction_id}")
def edit(correction_id: str, visit: Admin, written: Sent, saving: Saving) -> Response:
    stored = Written.of(visit.desk.mending.get(correction_id))
    if saving.was:
        saving.ask_first("this correction", stored.content, written.content, stored.answer)
    return _published(visit, written, "edit answer", visit.desk.mending.edit(correction_id, *written.parts()))


@router.post("/corrections/{correction_id}/try")
def try_it(correction_id: str, visit: Admin, trial: Typed) -> Response:
    correction = visit.desk.mending.get(correction_id)
    result = from_thread.run(try_out, visit.desk, trial, correction.audience)
    return _form(visit, Written.of(correction), correction=correction, trial=trial, result=result)


@router.post("/corrections/{correction_id}/remove")
def remove(correction_id: str, visit: Admin) -> Response:
    with suppress(NotFound):
        visit.audit("remove answer", visit.desk.mending.remove(correction_id).document)
    return visit.done("/improve/corrections", "Removed. The documents answer that question again.")


@router.get("/proposals/{proposal_id}")
def proposal_page(proposal_id: str, visit: Admin) -> Response:
    proposal = visit.desk.proposals.get(proposal_id)
    visit.audit("view proposal", proposal_id)
    answering = visit.desk.knowledge.published().answering(proposal.question)
    written = Written(question=proposal.question, answer=proposal.answer)
    asker = as_text(visit.desk.transcripts.attributes(EVERYONE, proposal.conversation_id))
    return _form(visit, written, proposal=proposal, asker=asker, answering=answering and answering.correction)


@router.post("/proposals/{proposal_id}")
def approve(proposal_id: str, visit: Admin, written: Sent, saving: Saving) -> Response:
    same = _ask_about_a_rival(visit, written, saving)
    try:
        correction = visit.desk.proposals.approve(proposal_id, *written.parts())
    except NotFound:
        if not same or same.answer.split() != written.answer.split():
            raise
        correction = same  # the form was sent twice
    return _published(visit, written, "approve proposal", correction)


@router.post("/proposals/{proposal_id}/dismiss")
def dismiss(proposal_id: str, visit: Admin) -> Response:
    with suppress(NotFound):
        visit.desk.proposals.dismiss(proposal_id)
        visit.audit("dismiss proposal", proposal_id)
    return visit.done("/improve", "Dismissed.")


def _occasion(visit: Visit, message_id: str) -> Occasion:
    occasion = occasion_of(visit.desk.database, visit.desk.index, visit.desk.knowledge, message_id)
    visit.audit("view conversation", occasion.conversation_id)
    return occasion


def _ask_about_a_rival(visit: Visit, written: Written, saving: Saving) -> Correction | None:
    if rival := visit.desk.mending.of(written.question, written.audience):
        saving.ask_first(
            "a correction of this question", rival.answer.split(), written.answer.split(), rival.answer
        )
    return rival


def _published(visit: Visit, written: Written, action: str, correction: Correction) -> Response:
    visit.audit(action, correction.document)
    query = f"?{urlencode({'message': written.message})}" if written.message else ""
    who = {"": "Customers get", STAFF: "Drafts for your team use"}.get(
        correction.audience, "Its audience gets"
    )
    return visit.done(f"/corrections/{correction.id}{query}", f"Published. {who} this answer from now on.")


def _form(visit: Visit, written: Written, **shown: Any) -> Response:
    return visit.page(
        "correction", written=written, max_question=MAX_QUESTION, max_answer=MAX_ANSWER, **shown
    )
