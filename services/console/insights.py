"""The Insights page: how the agent has been doing, and failed jobs."""

from contextlib import suppress
from datetime import timedelta
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Response

from agent.conversations.filters import EPOCH, Period
from agent.conversations.resolution import NO_ARTICLE, Resolution
from agent.reports.insights import read_insights
from services.api.jobs import JobId
from services.console.access import Admin, AnyOperator
from services.console.chart import bars
from services.console.forms import read_query
from stores.errors import NotFound
from stores.tables import now

router = APIRouter()

DAYS = 30


@router.get("/insights")
def insights(visit: AnyOperator) -> Response:
    desk, today, (asked, problem) = visit.desk, now().astimezone(visit.zone).date(), read_query(visit, Period)
    visit.audit("view insights")
    around: dict[str, Any] = {
        "today": today,
        "presets": {length: today - timedelta(length - 1) for length in (7, DAYS, 90, 365)},
        "brands": desk.profile_file.profile().brands,
    }
    if asked is None:
        return visit.page("insights", 400, problem=problem, chosen=dict(visit.request.query_params), **around)
    last = asked.until.date() if asked.until else max(today, asked.since.date() if asked.since else today)
    first = asked.since.date() if asked.since else max(last - timedelta(DAYS - 1), EPOCH.date())
    chosen = {
        "since": first.isoformat(),
        "until": last.isoformat(),
        **({"brand": asked.brand} if asked.brand else {}),
    }
    report = read_insights(desk.digests, desk.index, Period.model_validate(chosen | {"zone": visit.zone}))
    return visit.page(
        "insights",
        report=report,
        chosen=chosen,
        bars=bars(report.days, first, last),
        classes=list(Resolution),
        no_article=NO_ARTICLE,
        behind=lambda path="conversations", **filters: (
            f"{desk.settings.public_path}/console/{path}?{urlencode(chosen | filters)}"
        ),
        failed=desk.jobs.failed(),
        **around,
    )


@router.post("/insights/jobs/{job_id}/retry")
def retry(job_id: JobId, visit: Admin) -> Response:
    with suppress(NotFound):  # it is running already
        visit.desk.jobs.retry(job_id)
        visit.audit("retry job", str(job_id))
    return visit.done("/insights", "It will run again.")
