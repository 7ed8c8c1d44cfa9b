"""What can be learned across customers, and of the installation."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query

from agent.conversations.filters import Period
from agent.memory.kinds import Source
from agent.reports.facts import commonest_issues, count_topics
from agent.reports.insights import Insights, read_insights
from agent.reports.unanswered import Gap, gaps
from services.api.auth import TheDesk, backend_only
from services.doctor import Finding, examine

router = APIRouter(prefix="/v1/reports", tags=["reports"], dependencies=[Depends(backend_only)])


@router.get("/insights")
def report_insights(period: Annotated[Period, Query()], desk: TheDesk) -> Insights:
    """Count how conversations ended, with ratings, first replies, drafts, cost and topics."""
    return read_insights(desk.digests, desk.index, period)


@router.get("/facts")
def report_facts(desk: TheDesk, source: Source | None = None) -> dict[str, Any]:
    """Count current facts by category and topic, and group the issues. `source` keeps those of one origin."""
    return {
        "topics": count_topics(desk.database, source),
        "issues": commonest_issues(desk.database, desk.index, source),
    }


@router.get("/doctor")
async def report_health(desk: TheDesk) -> dict[str, list[Finding]]:
    """Check the settings, the stores and the model, as `frontdesk doctor` does."""
    return {"findings": await examine(desk)}


@router.get("/unanswered")
def report_unanswered(desk: TheDesk) -> dict[str, list[Gap]]:
    """Group the questions that no article answered, the commonest first."""
    return {"groups": gaps(desk.database, desk.index, desk.knowledge)}
