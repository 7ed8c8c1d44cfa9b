"""Plots, failed jobs, and the tickets as a spreadsheet."""

from dataclasses import dataclass

from fastapi import APIRouter, Response

from agent.handoff.queue import newest_tickets
from agent.reports.facts import count_facts
from agent.reports.insights import Day, last_days
from services.api.jobs import JobId
from services.console.access import Admin, AnyOperator
from services.console.spreadsheet import MOST_ROWS, as_csv

router = APIRouter(prefix="/insights")


@dataclass(frozen=True)
class Plot:
    title: str
    headline: str
    series: dict[str, list[float]]  # stacked, a value for each day

    @property
    def top(self) -> float:
        return max(map(sum, zip(*self.series.values(), strict=True)))


@router.get("")
def insights(visit: AnyOperator) -> Response:
    desk, days = visit.desk, last_days(visit.desk.database)
    visit.audit("view insights")
    facts = count_facts(desk.database, desk.index)
    return visit.page("insights", days=days, plots=_plots(days), facts=facts, failed=desk.jobs.failed())


def _plots(days: list[Day]) -> list[Plot]:
    def daily(*names: str) -> list[float]:
        return [sum(getattr(day, name) for name in names) for day in days]

    def share(title: str, parts: dict[str, list[float]]) -> Plot:
        first, second = map(sum, parts.values())
        return Plot(title, f"{first / (first + second):.0%}" if first + second else "–", parts)

    def per_conversation(title: str, name: str, form: str) -> Plot:
        counts = daily("resolved", "escalated")
        means = [amount / (count or 1) for amount, count in zip(daily(name), counts, strict=True)]
        return Plot(title, form.format(sum(daily(name)) / sum(counts)) if sum(counts) else "–", {name: means})

    return [
        share("Resolved without a person", {"resolved": daily("resolved"), "escalated": daily("escalated")}),
        share("Rated helpful", {"up": daily("up"), "down": daily("down")}),
        share(
            "Answered from the cache",
            {"cached": daily("cached"), "other": [day.replies - day.cached for day in days]},
        ),
        per_conversation("Tokens per conversation", "tokens", "{:,.0f}"),
        per_conversation("Cost per conversation", "cost", "${:.4f}"),
    ]


@router.post("/jobs/{job_id}/retry")
def retry(job_id: JobId, visit: Admin) -> Response:
    visit.desk.jobs.retry(job_id)
    visit.audit("retry job", str(job_id))
    return visit.done("/insights", "It will run again.")


@router.get("/tickets.csv")
def export_tickets(visit: Admin) -> Response:
    visit.audit("export tickets")
    rows = [
        [ticket.created_at, customer.name, ticket.status, ticket.claimed_by, ticket.reason, ticket.summary]
        for ticket, customer in newest_tickets(visit.desk.database, MOST_ROWS)
    ]
    return as_csv("tickets", ["opened", "customer", "status", "claimed by", "reason", "summary"], rows)
