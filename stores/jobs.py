"""Background work as rows: leased, ordered within a lane, retried with backoff."""

from collections.abc import Collection
from datetime import timedelta
from functools import cache

from sqlalchemy import ColumnElement, Select, and_, bindparam, delete, exists, func, or_, select, update
from sqlalchemy.orm import Session, aliased

from stores.errors import NotFound
from stores.sql import Database
from stores.tables import Job, UtcTime, now

LEASE = timedelta(seconds=15)
MAX_ATTEMPTS = 12
MAX_BACKOFF_SECONDS = 600
_ANY_DUE = select(Job.id).where(~Job.failed, Job.run_at <= bindparam("moment", type_=UtcTime)).limit(1)


def enqueue(
    session: Session, kind: str, lane: str, delay: timedelta = timedelta(), /, **ids: str | int
) -> int:
    """Add a job to the transaction that causes it. Jobs carry ids, never text."""
    job = Job(kind=kind, lane=lane, arguments=ids, run_at=now() + delay)
    session.add(job)
    session.flush()
    return job.id


class Jobs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def claim(self, kinds: Collection[str]) -> Job | None:
        moment = now()
        if not self._database.glance(_ANY_DUE, moment=moment):  # as at nearly every look
            return None
        with self._database.no_customer() as session:
            job_id = session.scalar(_next_job(), {"kinds": list(kinds), "moment": moment})
            if job_id is None:
                return None
            # SQLite locks no rows, so the condition is repeated.
            lease = update(Job).where(Job.id == job_id, _is_free(moment))
            return session.scalar(
                lease.values(leased_until=moment + LEASE, attempts=Job.attempts + 1).returning(Job)
            )

    def renew(self, job: Job) -> bool:
        """Extend the lease. False means that another worker has taken the job over."""
        return self._change(job, leased_until=now() + LEASE)

    def finish(self, job: Job) -> None:
        with self._database.no_customer() as session:
            session.execute(delete(Job).where(Job.id == job.id, Job.attempts == job.attempts))

    def fail(self, job: Job, error: str, *, for_good: bool) -> None:
        backoff = timedelta(seconds=min(2 ** (job.attempts - 1), MAX_BACKOFF_SECONDS))
        self._change(job, error=error, failed=for_good, leased_until=None, run_at=now() + backoff)

    def get(self, job_id: int) -> Job | None:
        """The job, or None once it is done."""
        with self._database.no_customer() as session:
            return session.get(Job, job_id)

    def failed(self) -> list[Job]:
        with self._database.no_customer() as session:
            return list(session.scalars(select(Job).where(Job.failed).order_by(Job.id.desc()).limit(1000)))

    def longest_wait(self) -> float:
        """In seconds, of the jobs that are due and that nobody has taken."""
        due = select(func.min(Job.run_at)).where(~Job.failed, Job.leased_until.is_(None), Job.run_at <= now())
        with self._database.no_customer() as session:
            since = session.scalar(due)
        return (now() - since).total_seconds() if since else 0

    def retry(self, job_id: int) -> None:
        again = (
            update(Job)
            .where(Job.id == job_id, Job.failed)
            .values(failed=False, attempts=0, error=None, run_at=now())
        )
        with self._database.no_customer() as session:
            if session.scalar(again.returning(Job.id)) is None:
                raise NotFound("No such failed job.")

    def _change(self, job: Job, **values: object) -> bool:
        still_ours = update(Job).where(Job.id == job.id, Job.attempts == job.attempts)
        with self._database.no_customer() as session:
            return session.scalar(still_ours.values(values).returning(Job.id)) is not None


def _is_free(moment: object) -> ColumnElement[bool]:
    return and_(Job.run_at <= moment, or_(Job.leased_until.is_(None), Job.leased_until <= moment))


@cache  # building it costs more than running it
def _next_job() -> Select[int]:
    moment, other = bindparam("moment", type_=UtcTime), aliased(Job)
    lane_is_taken = exists().where(
        other.lane == Job.lane,
        other.id != Job.id,
        ~other.failed,
        or_(other.id < Job.id, other.leased_until > moment),
    )
    is_ours = Job.kind.in_(bindparam("kinds", expanding=True))
    first = select(Job.id).where(is_ours, ~Job.failed, _is_free(moment), ~lane_is_taken)
    return first.order_by(Job.id).limit(1).with_for_update(skip_locked=True, of=Job)
