"""The profile with its MCP tools among its look-ups and actions, and their parameters as the servers last gave them."""

import asyncio
import logging
import time
from collections.abc import Callable

from pydantic import ValidationError

from agent.actions.backend import Backend
from agent.actions.mcp import NotCalled, mismatch
from agent.mcp_servers import McpServer, Schemas
from agent.profile import Profile

log = logging.getLogger(__name__)

FRESH_SECONDS, RETRY_SECONDS = 60, 5


class Catalogue:
    def __init__(self, from_file: Callable[[], Profile], backend: Backend) -> None:
        self._from_file = from_file
        self._backend = backend
        self._schemas: dict[str, Schemas] = {}  # by address; replaced, and never changed
        self._due: dict[str, float] = {}
        self._reading: dict[str, asyncio.Task[list[str]]] = {}
        self._last: tuple[Profile, dict[str, Schemas], Profile] | None = None

    def profile(self) -> Profile:
        file, schemas, last = self._from_file(), self._schemas, self._last
        if not (last and last[0] is file and last[1] is schemas):
            self._last = last = file, schemas, file.with_mcp_tools(schemas)
        return last[2]

    async def refresh(self) -> None:
        """Only a server's first reading is waited for, so one that is slow holds up no other turn."""
        for server in self._from_file().mcp:
            is_first = server.url not in self._due
            if time.monotonic() >= self._due.get(server.url, 0):
                self._due[server.url] = time.monotonic() + FRESH_SECONDS
                self._reading[server.url] = asyncio.create_task(self.read(server))
            if is_first:
                await asyncio.shield(self._reading[server.url])

    async def read(self, server: McpServer) -> list[str]:
        """Returns what is wrong with it."""
        try:
            schemas = await self._backend.schemas(server)
            tools = server.endpoints(schemas)
        except (NotCalled, ValidationError, TypeError, AttributeError) as error:
            self._due[server.url] = time.monotonic() + RETRY_SECONDS
            problems = [
                f"its tools cannot be read ({error if isinstance(error, NotCalled) else 'a bad schema'})"
            ]
        else:
            unfit = {tool.remote_name: mismatch(tool, schemas.get(tool.remote_name)) for tool in tools}
            usable = {name: schemas[name] for name, problem in unfit.items() if not problem}
            if usable != self._schemas.get(server.url):
                self._schemas = self._schemas | {server.url: usable}
            problems = list(filter(None, unfit.values()))
        for problem in problems:
            log.warning("At the MCP server %s, %s.", server.url.rpartition("@")[2].partition("?")[0], problem)
        return problems
