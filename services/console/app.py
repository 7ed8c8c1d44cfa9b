"""The console as an application of its own: cookies where the API has keys, and errors as pages."""

from fastapi import Depends, FastAPI
from fastapi.responses import RedirectResponse
from starlette.middleware.sessions import SessionMiddleware

from services.access.operators import LIFETIMES, SESSION
from services.api.errors import EXPECTED
from services.console import (
    actions,
    conversations,
    corrections,
    customers,
    figures,
    history,
    improve,
    inbox,
    insights,
    knowledge,
    oidc,
    procedures,
    saved_replies,
    set_aside,
    sign_in,
    sources,
    steering,
    switches,
    team,
    teams,
    ticket_export,
    tickets,
)
from services.console.access import check_csrf
from services.console.errors import error_page
from services.console.forms import version_of
from services.web.pages import templates

PAGES = (
    actions,
    inbox,
    switches,
    tickets,
    saved_replies,
    set_aside,
    conversations,
    customers,
    knowledge,
    sources,
    improve,
    corrections,
    procedures,
    insights,
    ticket_export,
    figures,
    history,
    steering,
    team,
    teams,
)


def mount_console(app: FastAPI) -> None:
    console = FastAPI(openapi_url=None, dependencies=[Depends(check_csrf)])
    console.state, desk = app.state, app.state.desk
    templates.env.filters["version"] = version_of
    console.state.oidc = oidc.oidc_client(desk.settings)
    for module in (sign_in, oidc, *PAGES):
        console.include_router(module.router)
    for kind in EXPECTED:
        console.add_exception_handler(kind, error_page)
    console.add_middleware(
        SessionMiddleware,
        secret_key=desk.operators.cookie_key(),
        session_cookie="frontdesk",
        path=f"{desk.settings.public_path}/console",
        max_age=int(LIFETIMES[SESSION].total_seconds()),
        https_only=str(desk.settings.public_url).startswith("https:"),
    )
    app.add_api_route("/console", lambda: RedirectResponse("/console/inbox", 303), include_in_schema=False)
    app.mount("/console", console)
