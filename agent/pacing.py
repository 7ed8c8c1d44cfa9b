"""Keeps the event loop responsive in a burst. It runs all that is ready before it looks at a new request."""

import asyncio
from weakref import WeakKeyDictionary

_queues: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = WeakKeyDictionary()
_spaced: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = WeakKeyDictionary()


async def one_at_a_time() -> None:
    """Call it before a costly step. Of the tasks that wait here, one goes on in each round of the loop."""
    async with _queues.setdefault(asyncio.get_running_loop(), asyncio.Lock()):
        await asyncio.sleep(0)


async def spaced_out(seconds: float) -> None:
    """For a costly step that takes several rounds, which would otherwise bunch up again after `one_at_a_time`."""
    loop = asyncio.get_running_loop()
    queue = _spaced.setdefault(loop, asyncio.Lock())
    await queue.acquire()
    loop.call_later(seconds, queue.release)
