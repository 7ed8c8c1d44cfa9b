"""The Insights pages: how the agent has been doing, what customers tell it, and failed jobs."""

from datetime import timedelta
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Response

from agent.conversations.filters import EPOCH, Period
from agent.conversations.resolution import NO_ARTICLE, Resolution
from agent.reports.facts import count_facts
from agent.reports.insights import read_insights
from services.api.jobs import JobId
from services.console.access import Admin, AnyOperator
from services.console.chart import bars
from stores.tables import now

router = APIRouter()

DAYS = 30


@router.get("/insights")
def insights(visit: AnyOperator, period: Annotated[Period, Query()]) -> Response:
    desk, today = visit.desk, now().date()
    last = period.until.date() if period.until else max(today, (period.since or now()).date())
    first = period.since.date() if period.since else max(last - timedelta(DAYS - 1), EPOCH.date())
    days = {"since": first.isoformat(), "until": last.isoformat()}
    report = read_insights(desk.digests, desk.index, Period.model_validate(days))
    visit.audit("view insights")
    return visit.page(
        "insights",
        report=report,
        first=first,
        last=last,
        today=today,
        presets={length: today - timedelta(length - 1) for length in (7, DAYS, 90, 365)},
        bars=bars(report.days, first, last),
        classes=list(Resolution),
        no_article=NO_ARTICLE,
        behind=lambda **filters: (
            f"{desk.settings.public_path}/console/conversations?{urlencode(days | filters)}"
        ),
        failed=desk.jobs.failed(),
    )


@router.get("/facts")
def facts(visit: AnyOperator) -> Response:
    visit.audit("view facts")
    return visit.page("facts", facts=count_facts(visit.desk.database, visit.desk.index))


@router.post("/insights/jobs/{job_id}/retry")
def retry(job_id: JobId, visit: Admin) -> Response:
    visit.desk.jobs.retry(job_id)
    visit.audit("retry job", str(job_id))
    return visit.done("/insights", "It will run again.")
