"""The routes that a process serves."""

from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.telemetry import TelemetryConfig

from services.api import (
    actions,
    attachments,
    browsing,
    chat,
    checks,
    conversations,
    customers,
    evaluation,
    health,
    history,
    improving,
    jobs,
    knowledge,
    links,
    memories,
    operators,
    replies,
    reports,
    senders,
    sources,
    switches,
    teams,
    tickets,
    visitors,
    waiting_room,
)
from services.api.auth import backend_only
from services.api.errors import handle_errors
from services.api.guard import PROBES, RequestGuard
from services.api.limits import Limits
from services.api.prefix import UnderPrefix
from services.channels import chatwoot
from services.console.app import mount_console
from services.demo import router as demo_router
from services.web import pages
from services.wiring import Desk

API = (
    chat,
    checks,
    browsing,
    conversations,
    replies,
    attachments,
    visitors,
    waiting_room,
    links,
    customers,
    memories,
    tickets,
    teams,
    history,
    switches,
    actions,
    knowledge,
    sources,
    reports,
    improving,
    evaluation,
    jobs,
    operators,
    chatwoot,
    senders,
)
TELEMETRY: TelemetryConfig = {"operation_spans": False, "exclude": lambda scope: scope.get("path") in PROBES}


def create_app(desk: Desk, *, with_api: bool, demo: bool) -> FastAPI:
    # FastAPI's own documentation pages load scripts from outside.
    app = FastAPI(
        title="Frontdesk", version=version("frontdesk"), docs_url=None, redoc_url=None, telemetry=TELEMETRY
    )
    app.state.desk, app.state.demo, app.state.ready = desk, demo, False
    settings = desk.settings
    handle_errors(app)
    app.include_router(health.router)
    app.include_router(health.metrics_router, dependencies=[Depends(backend_only)] if with_api else [])
    if with_api:
        app.state.api_keys = list(filter(None, [settings.key("api_key"), settings.other_api_key]))
        app.state.signing_keys = list(filter(None, [settings.key("signing_key"), settings.other_signing_key]))
        app.state.limits = Limits(settings.max_turns)
        for module in API:
            app.include_router(module.router)
        pages.mount(app)
        mount_console(app)
        if demo:
            app.include_router(demo_router)
    app.add_middleware(RequestGuard)
    # Without credentials, so that no other site can use an operator's cookie.
    app.add_middleware(
        CORSMiddleware,
        allow_origins=settings.allowed_origins,
        allow_methods=["*"],
        allow_headers=["Authorization"],
        max_age=3600,
    )
    if settings.public_path:
        app.add_middleware(UnderPrefix, prefix=settings.public_path)
    return app
