"""What every console page needs: the operator, their role, the CSRF token and the audit."""

import hmac
import secrets
from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import unquote
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from fastapi import Depends, Form, Request, Response
from fastapi.responses import RedirectResponse

from agent.customers.names import display_name
from agent.handoff.views import count_waiting_for
from services.api.auth import Forbidden, TheDesk
from services.api.shapes import Str
from services.web.pages import templates
from services.wiring import Desk
from stores.errors import FrontdeskError
from stores.tables import Operator, now

Typed = Annotated[Str, Form()]


class NotSignedIn(FrontdeskError):
    """The sign-in page is shown instead."""


class Expired(Forbidden):
    """The form may not be ours, so it is not offered again."""


@dataclass(frozen=True)
class Visit:
    request: Request
    desk: Desk
    operator: Operator

    def audit(self, action: str, subject: str = "") -> None:
        self.desk.audit.record(self.operator.name, action, subject)

    @property
    def zone(self) -> ZoneInfo:
        return zone_of(self.request)

    def page(self, template: str, status: int = 200, **values: Any) -> Response:
        shared = {
            "operator": self.operator,
            "is_admin": self.operator.role == "admin",
            "paused": self.desk.pause.reason(),
            "profile_problem": self.desk.profile_file.problem(),
            "waiting_count": count_waiting_for(self.desk.database, self.operator.name),
            "page_time": now(),
        }
        return render(self.request, template, status, **shared, **values)

    def done(self, path: str, message: str = "") -> Response:
        """A page's script is only told the address, since it may fetch what has changed by itself."""
        self.request.session["flash"] = message
        if "x-in-place" in self.request.headers:
            return Response(status_code=204, headers={"Location": f"/console{path}"})
        return RedirectResponse(f"/console{path}", 303)


def render(request: Request, template: str, status: int = 200, **values: Any) -> Response:
    session = request.session
    values |= {
        "csrf": session.setdefault("csrf", secrets.token_urlsafe(16)),
        # A page that refreshes itself must not take the message that was meant for the next.
        "flash": "" if "x-in-place" in request.headers else session.pop("flash", ""),
        "zone": zone_of(request),
        "display_name": display_name,
    }
    return templates.TemplateResponse(request, f"console/{template}.html", values, status)


def zone_of(request: Request) -> ZoneInfo:
    """The page's script leaves the browser's in a cookie."""
    try:
        return ZoneInfo(unquote(request.cookies.get("frontdesk-zone", "UTC")))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo("UTC")


def own_address(request: Request) -> str:
    return str(request.app.state.desk.settings.public_url or request.base_url).rstrip("/")


async def check_csrf(request: Request) -> None:
    if request.method != "GET":
        sent, kept = str((await request.form()).get("csrf")), request.session.get("csrf")
        if not (kept and hmac.compare_digest(sent.encode(), kept.encode())):
            raise Expired("This form had expired, so nothing was done. Send it again from its page.")


def visit_of(request: Request, desk: TheDesk) -> Visit:
    if operator := desk.operators.signed_in(request.session.get("pass", "")):
        return Visit(request, desk, operator)
    raise NotSignedIn


AnyOperator = Annotated[Visit, Depends(visit_of)]


async def _admin(visit: AnyOperator) -> Visit:
    if visit.operator.role != "admin":
        raise Forbidden("This needs an admin.")
    return visit


Admin = Annotated[Visit, Depends(_admin)]
