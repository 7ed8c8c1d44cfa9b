"""One process: an HTTP server, and the background services that run beside it."""

import asyncio
import socket
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor

import uvicorn

from services.api.app import create_app
from services.demo import load_demo, remove_demo
from services.jobs.ingest import ingest_runners
from services.jobs.runner import DRAIN_SECONDS
from services.jobs.worker import worker_runners
from services.wiring import Desk
from stores.recovery import check_index

RUNNERS = {"worker": worker_runners, "ingest": ingest_runners}


class Server:
    def __init__(self, desk: Desk, services: Collection[str], *, demo: bool = False) -> None:
        self._desk = desk
        self._services = services
        self._demo = demo
        self._app = create_app(desk, with_api="api" in services, demo=demo)
        config = uvicorn.Config(
            self._app,
            log_config=None,
            lifespan="off",
            timeout_graceful_shutdown=DRAIN_SECONDS,
            timeout_keep_alive=75,
            forwarded_allow_ips=["127.0.0.1", "::1", *map(str, desk.settings.trusted_proxies)],
        )
        self.http = uvicorn.Server(config)

    async def run(self, listener: socket.socket, on_ready: Callable[[], object]) -> None:
        # Each busy thread takes its turn before the event loop, so there are many only if they mostly wait.
        waits = (
            self._desk.index.last_seen.embedding_model.startswith("litellm:")
            or self._desk.settings.qdrant_url
        )
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(16 if waits else 4))
        host, port = listener.getsockname()[:2]
        self._desk.backend.own_address = (
            f"http://{'[::1]' if ':' in host else host.replace('0.0.0.0', '127.0.0.1')}:{port}"
        )
        stop = asyncio.Event()
        runners = [
            each.run(stop)
            for name, make in RUNNERS.items()
            if name in self._services
            for each in make(self._desk)
        ]
        background = asyncio.gather(*runners)
        preparing = asyncio.create_task(self._prepare(on_ready))
        reading = asyncio.create_task(self._read_ahead())
        try:
            await self.http.serve([listener])
        finally:
            stop.set()
            preparing.cancel()
            reading.cancel()
            await background
        if preparing.done() and not preparing.cancelled():
            preparing.result()

    async def _read_ahead(self) -> None:
        if self._desk.background:
            await self._desk.background.keep_instructions_read(self._desk.prompter)

    async def _prepare(self, on_ready: Callable[[], object]) -> None:
        try:
            if "api" in self._services:
                await asyncio.to_thread(check_index, self._desk.database, self._desk.index)
                await asyncio.to_thread(self._desk.warm_up)
                if self._desk.models:
                    await self._desk.models.warm_up()
            if self._demo:
                await load_demo(self._desk, wait="ingest" in self._services)
            elif "api" in self._services:
                await asyncio.to_thread(remove_demo, self._desk)
        except Exception:
            self.http.should_exit = True
            raise
        self._app.state.ready = True
        on_ready()
