"""Keeps the event loop responsive in a burst. It runs all that is ready before it looks at a new request."""

import asyncio
from weakref import WeakKeyDictionary

_queues: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = WeakKeyDictionary()


async def one_at_a_time() -> None:
    """Call it before a costly step. Of the tasks that wait here, one goes on in each round of the loop."""
    async with _queues.setdefault(asyncio.get_running_loop(), asyncio.Lock()):
        await asyncio.sleep(0)
