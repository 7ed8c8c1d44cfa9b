"""Waiting for a background job, which may be running in another process."""

import asyncio

from stores.errors import FrontdeskError, Unavailable
from stores.jobs import Jobs

WAIT_SECONDS = 600
PATIENCE = 3  # failed attempts


class JobFailed(FrontdeskError):
    """Work that the caller waited for ended badly."""


async def wait_for_job(jobs: Jobs, job_id: int | None) -> None:
    pause, deadline = 0.02, asyncio.get_running_loop().time() + WAIT_SECONDS
    while job_id and (job := await asyncio.to_thread(jobs.get, job_id)):
        if job.failed:
            raise JobFailed(job.error)
        if (job.error and job.attempts > PATIENCE) or asyncio.get_running_loop().time() > deadline:
            raise Unavailable(f"The work is saved and goes on in the background. {job.error or ''}".strip())
        await asyncio.sleep(pause)
        pause = min(pause * 1.3, 0.5)
