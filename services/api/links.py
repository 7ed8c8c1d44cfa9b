"""The pages behind the links in a customer's mail. Each takes a click, since mail scanners open every link."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response

from agent.handoff.queue import read_case
from agent.handoff.satisfaction import LONGEST_COMMENT, SCORES, rate_ticket
from agent.language.detection import ENGLISH
from services.access.links import read_confirmation, read_rating_link
from services.api.auth import TheDesk
from services.api.shapes import Str
from services.channels.mail.letters import PHRASES
from services.web.pages import templates
from services.web.wording import wording
from stores.audiences import brand_of
from stores.errors import NotFound

router = APIRouter(prefix="/v1", include_in_schema=False)


@router.api_route("/addresses/{secret}", methods=["GET", "POST"])
def confirm_address(secret: str, request: Request, desk: TheDesk) -> Response:
    """Show the page on which an address's owner confirms it."""
    try:
        ticket_id, email = read_confirmation(desk, secret)
        if is_done := request.method == "POST":
            desk.tickets.confirm_address(ticket_id, email)
        return _page(request, ticket_id, email=email, is_done=is_done)
    except NotFound as error:
        return _page(request, None, error=str(error))


@router.api_route("/satisfaction/{secret}", methods=["GET", "POST"])
def rate_by_link(
    secret: str,
    request: Request,
    desk: TheDesk,
    score: Annotated[int | None, Form(ge=SCORES[0], le=SCORES[-1])] = None,
    comment: Annotated[Str, Form(max_length=2 * LONGEST_COMMENT)] = "",  # a browser sends a line break as two
) -> Response:
    """Show the page on which a customer says how the help was."""
    try:
        ticket_id = read_rating_link(desk, secret)
        if score and request.method == "POST":
            rate_ticket(desk.database, ticket_id, score, comment)
        return _page(request, ticket_id, scores=SCORES, longest=LONGEST_COMMENT, is_done=bool(score))
    except NotFound as error:
        return _page(request, None, error=str(error))


def _page(request: Request, ticket_id: str | None, **values: Any) -> Response:
    desk, wanted = request.app.state.desk, request.headers.get("Accept-Language", "")[:2]
    language = wanted if wanted in PHRASES else ENGLISH
    profile = desk.steering.profile(ticket_id and brand_of(read_case(desk.database, ticket_id).attributes))
    words = {
        "title": profile.title,
        "language": language,
        "say": PHRASES[language],
        "labels": wording(profile, language)["labels"],
    }
    return templates.TemplateResponse(request, "link.html", words | values, 200 if ticket_id else 404)
