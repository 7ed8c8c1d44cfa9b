"""Carrying a turn to the client: heartbeats through a long silence, and a stop when the client leaves."""

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing

from agent.events import Event, Reply
from services.telemetry import metrics

HEARTBEAT_SECONDS = 10

# The event loop keeps no reference to a task, and a cancelled turn still has to release its lease.
_running: set[asyncio.Task[None]] = set()


async def relay(events: AsyncGenerator[Event]) -> AsyncGenerator[Event | None]:
    """The turn's events, with None for each heartbeat. Closing this cancels the turn."""
    queue: asyncio.Queue[Event | Exception] = asyncio.Queue()

    async def produce() -> None:
        try:
            async with aclosing(events):
                async for event in events:
                    queue.put_nowait(event)
        except Exception as error:
            queue.put_nowait(error)

    started = time.perf_counter()
    task = asyncio.create_task(produce())
    _running.add(task)
    task.add_done_callback(_running.discard)
    try:
        while True:
            try:
                async with asyncio.timeout(HEARTBEAT_SECONDS):
                    event = await queue.get()
            except TimeoutError:
                yield None
                continue
            if isinstance(event, Exception):
                raise event
            if isinstance(event, Reply):
                metrics.count_turn(event, time.perf_counter() - started)
                yield event
                return
            yield event
    finally:
        task.cancel()
