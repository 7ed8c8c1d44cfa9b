"""The chat page and the widget's script."""

from pathlib import Path

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles
from fastapi.templating import Jinja2Templates

from agent.language.markup import without_bold
from services.api.auth import TheDesk
from services.web.markdown import as_html

HERE = Path(__file__).parent
WIDGET_PARTS = (
    "settings.js",
    "elements.js",
    "storage.js",
    "client.js",
    "transcript.js",
    "uploads.js",
    "conversation.js",
    "session.js",
    "messages.js",
    "satisfaction.js",
    "log.js",
    "waiting.js",
    "composer.js",
    "history.js",
    "memories.js",
    "frame.js",
    "start.js",
)

templates = Jinja2Templates(
    HERE / "templates",
    context_processors=[lambda request: {"base": request.app.state.desk.settings.public_path}],
)
templates.env.globals["as_html"] = as_html
templates.env.globals["without_bold"] = without_bold
router = APIRouter(include_in_schema=False)


def mount(app: FastAPI) -> None:
    app.include_router(router)
    app.mount("/static", StaticFiles(directory=HERE / "static"))


@router.get("/")
def chat_page(request: Request, desk: TheDesk, brand: str = "") -> Response:
    language = request.headers.get("Accept-Language", "").partition(",")[0][:2]
    return templates.TemplateResponse(
        request,
        "chat.html",
        {
            "profile": desk.steering.profile(brand.lower()),
            "brand": brand,
            "demo": request.app.state.demo,
            "language": language,
        },
    )


@router.get("/widget.js")
def widget() -> Response:
    """The widget's files as one script, in a scope of its own."""
    folder = HERE / "widget"
    style = f"const STYLE = `{(folder / 'style.css').read_text('utf-8')}`;"
    script = "\n".join(
        [
            "(async () => {",
            '"use strict";',
            style,
            *((folder / part).read_text("utf-8") for part in WIDGET_PARTS),
            "})();",
        ]
    )
    return Response(script, media_type="text/javascript", headers={"Cache-Control": "max-age=300"})
