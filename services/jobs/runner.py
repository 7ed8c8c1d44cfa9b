"""Running jobs and periodic chores until told to stop."""

import asyncio
import inspect
import logging
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from opentelemetry.trace import get_tracer

from services.telemetry import metrics
from stores.errors import FrontdeskError, InvalidInput, NotFound, SetupError
from stores.jobs import LEASE, MAX_ATTEMPTS, Jobs
from stores.tables import Job

log = logging.getLogger(__name__)
tracer = get_tracer(__name__)

POLL_SECONDS = 0.2
DRAIN_SECONDS = 20

Value = TypeVar("Value")
Handlers = Mapping[str, Callable[..., Any]]  # by kind; each is called with the job's ids
Chores = Mapping[Callable[[], object], float]  # with their period in seconds


@dataclass
class Runner:
    jobs: Jobs
    handlers: Handlers
    chores: Chores = field(default_factory=dict)
    on_failure: Callable[[Job, str], None] | None = None
    concurrency: int = 1

    def __post_init__(self) -> None:
        # Its own, since a crawl or a slow mail server must not take the threads that turns need.
        self._threads = ThreadPoolExecutor(2 * self.concurrency + len(self.chores) + 1)

    async def _to_thread(self, work: Callable[..., Value], /, *given: Any, **named: Any) -> Value:
        call = partial(copy_context().run, work, *given, **named)
        return await asyncio.get_running_loop().run_in_executor(self._threads, call)

    def _quietly(self, chore: Callable[[], object]) -> Callable[[], Any]:
        async def step() -> None:
            await self._to_thread(chore)

        return step

    async def run(self, stop: asyncio.Event) -> None:
        """On `stop`, jobs in progress get a while to finish. Any that do not are taken up again later."""
        running: set[asyncio.Task[None]] = set()

        async def take_a_job() -> bool:
            if len(running) >= self.concurrency:
                await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            elif job := await self._to_thread(self.jobs.claim, list(self.handlers)):
                running.add(task := asyncio.create_task(self._attempt(job)))
                task.add_done_callback(running.discard)
            elif running:  # the end of one may free the next in its lane
                await asyncio.wait(running, timeout=POLL_SECONDS, return_when=asyncio.FIRST_COMPLETED)
            else:
                return False
            return True

        steps = {take_a_job: POLL_SECONDS} | {
            self._quietly(chore): period for chore, period in self.chores.items()
        }
        loops = [asyncio.create_task(self._repeat(step, pause, stop)) for step, pause in steps.items()]
        await stop.wait()
        if running:
            log.warning("Stopping: jobs get %d seconds to finish. Ctrl-C cuts that short.", DRAIN_SECONDS)
        await asyncio.wait([*loops, *running], timeout=DRAIN_SECONDS)
        for task in (*loops, *running):
            task.cancel()

    async def _repeat(self, step: Callable[[], Any], pause: float, stop: asyncio.Event) -> None:
        while not stop.is_set():
            try:
                if await step():
                    continue
                wait = pause
            except Exception:  # most often the database is away, and will be back
                log.exception("Background work failed")
                wait = max(min(pause, 10), 2)
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), wait)

    async def _attempt(self, job: Job) -> None:
        try:
            await self._settle(job)
        except Exception:  # its lease will run out, and it will be taken again
            log.exception("The end of job %s could not be recorded", job.id)

    async def _settle(self, job: Job) -> None:
        try:
            if job.attempts > MAX_ATTEMPTS:
                raise InvalidInput("The service stopped every time that it tried this.")
            # An exception's message may quote a customer.
            with tracer.start_as_current_span(
                f"job {job.kind}", record_exception=False, set_status_on_exception=False
            ):
                await self._run_leased(job)
        except NotFound:
            pass  # what the job was about has been deleted
        except Exception as error:
            await self._fail(job, error)
            return
        await self._to_thread(self.jobs.finish, job)
        metrics.jobs.labels(job.kind, "done").inc()

    async def _run_leased(self, job: Job) -> None:
        handler = self.handlers[job.kind]
        is_async = inspect.iscoroutinefunction(handler)
        work = asyncio.ensure_future(
            handler(**job.arguments) if is_async else self._to_thread(handler, **job.arguments)
        )
        try:
            while not (await asyncio.wait([work], timeout=LEASE.total_seconds() / 3))[0]:
                if not await self._to_thread(self.jobs.renew, job):
                    return
            work.result()
        finally:
            work.cancel()

    async def _fail(self, job: Job, error: Exception) -> None:
        expected = isinstance(error, FrontdeskError)
        cause = str(error) if expected else f"Unexpected {type(error).__name__}; see the service's log."
        for_good = isinstance(error, InvalidInput | SetupError) or job.attempts >= MAX_ATTEMPTS
        log.warning("Job %s (%s) failed: %s", job.id, job.kind, cause, exc_info=None if expected else error)
        metrics.jobs.labels(job.kind, "failed" if for_good else "retried").inc()
        if for_good and self.on_failure:
            await self._to_thread(self.on_failure, job, cause)
        await self._to_thread(self.jobs.fail, job, cause, for_good=for_good)
