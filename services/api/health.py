"""Probes and metrics, which every service has."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from services.api.auth import TheDesk
from stores.errors import Unavailable

router, metrics_router = APIRouter(tags=["health"]), APIRouter(tags=["health"])
# Our usual threads queue behind a burst of turns, and FastAPI's take several rounds of a busy event loop.
_own_threads = ThreadPoolExecutor(4)


@router.get("/healthz")
async def alive() -> dict[str, str]:
    """Check that the process runs."""
    return {"status": "ok"}


@router.get("/readyz")
async def ready(request: Request, desk: TheDesk) -> dict[str, str]:
    """Check that start-up is over and SQL answers. Without the model or Qdrant, the service degrades."""
    if not request.app.state.ready:
        raise Unavailable("Still starting.")
    await asyncio.get_running_loop().run_in_executor(_own_threads, desk.database.ping)
    return {"status": "ready"}


@metrics_router.get("/metrics")
def read_metrics() -> Response:
    """Read the Prometheus metrics. `FRONTDESK_METRICS_PORT` serves them with no key."""
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)
