"""What /metrics reports."""

from prometheus_client import Counter, Gauge, Histogram
from sqlalchemy import func, select

from agent.events import Reply
from stores.jobs import Jobs
from stores.sql import Database
from stores.tables import Ticket

SECONDS = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 40, 80, 160)

requests = Counter("frontdesk_requests", "HTTP requests", ["route", "status"])
turns = Counter("frontdesk_turns", "Finished turns", ["outcome", "cache"])
turn_seconds = Histogram("frontdesk_turn_seconds", "From a message to the end of its reply", buckets=SECONDS)
tokens = Counter("frontdesk_tokens", "Model tokens in turns", ["kind"])
model_failures = Counter("frontdesk_model_failures", "Turns in which no model finished its reply")
jobs = Counter("frontdesk_jobs", "Attempts at background jobs", ["kind", "result"])
failed_jobs = Gauge("frontdesk_failed_jobs", "Jobs that have failed for good")
job_wait = Gauge("frontdesk_job_wait_seconds", "How long the oldest due job has waited")
open_tickets = Gauge("frontdesk_open_tickets", "Tickets that nobody has claimed")


def count_turn(reply: Reply, seconds: float) -> None:
    turns.labels(reply.outcome, reply.cache or "none").inc()
    turn_seconds.observe(seconds)
    model_failures.inc(reply.model_failed)
    tokens.labels("uncached").inc(max(reply.usage.prompt_tokens - reply.usage.cached_tokens, 0))
    tokens.labels("cached").inc(reply.usage.cached_tokens)
    tokens.labels("completion").inc(reply.usage.completion_tokens)


def measure_backlog(database: Database) -> None:
    failed_jobs.set(len(Jobs(database).failed()))
    job_wait.set(Jobs(database).longest_wait())
    with database.staff() as session:
        open_tickets.set(session.scalars(select(func.count()).where(Ticket.status == "open")).one())
