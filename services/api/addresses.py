"""The page behind the link that confirms an address. It takes a click, since mail scanners open every link."""

from fastapi import APIRouter, Request, Response

from agent.language.detection import ENGLISH
from services.access.addresses import read_confirmation
from services.api.auth import TheDesk
from services.channels.mail.letters import PHRASES
from services.web.pages import templates
from stores.errors import NotFound

router = APIRouter(prefix="/v1/addresses", include_in_schema=False)


@router.api_route("/{secret}", methods=["GET", "POST"])
def confirm_address(secret: str, request: Request, desk: TheDesk) -> Response:
    """Show the page on which an address's owner confirms it."""
    wanted = request.headers.get("Accept-Language", "")[:2]
    language = wanted if wanted in PHRASES else ENGLISH
    page = {"title": desk.profile.title, "language": language, "say": PHRASES[language]}
    try:
        ticket_id, email = read_confirmation(desk, secret)
        if is_confirmed := request.method == "POST":
            desk.tickets.confirm_address(ticket_id, email)
    except NotFound as error:
        return templates.TemplateResponse(request, "address.html", page | {"error": str(error)}, 404)
    return templates.TemplateResponse(
        request, "address.html", page | {"email": email, "is_confirmed": is_confirmed}
    )
