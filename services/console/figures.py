"""What customers tell us, and the lists behind the figures that do not count conversations."""

from math import ceil
from typing import Literal

from fastapi import APIRouter, Response

from agent.conversations.filters import Fate, Period
from agent.reports import figures
from agent.reports.facts import commonest_issues, count_topics, facts
from services.console.access import AnyOperator, Visit
from services.console.forms import PageNumber, checked_query
from stores.errors import NotFound

router = APIRouter()

TOPICS = {
    "plan": "Their plan",
    "location": "Where they live",
    "name": "Their name",
    "role": "Their job",
    "personal": "About themselves",
    "setup": "What they use",
    "contact": "How to reach them",
    "language": "Their language",
    "style": "How to write to them",
    "reference": "Orders and other references",
    "issue": "Problems",
    "other": "Other things",
}


@router.get("/insights/first-replies")
def first_replies(visit: AnyOperator, page: PageNumber = 1) -> Response:
    return _listed(visit, "Tickets with a first reply", figures.first_replies(_period(visit)), page, "wait")


@router.get("/insights/satisfaction")
def satisfaction(visit: AnyOperator, operator: str | None = None, page: PageNumber = 1) -> Response:
    heading = f"Rated tickets of {operator}" if operator else "Rated tickets"
    return _listed(visit, heading, figures.satisfaction(_period(visit), operator), page, "score")


@router.get("/insights/drafts")
def drafts(visit: AnyOperator, fate: Fate, page: PageNumber = 1) -> Response:
    return _listed(visit, f"{fate.capitalize()} drafts", figures.drafts(_period(visit), fate), page)


@router.get("/insights/replies")
def replies(visit: AnyOperator, cached: bool = False, page: PageNumber = 1) -> Response:
    heading = "Replies from the cache" if cached else "The assistant's replies"
    return _listed(visit, heading, figures.replies(_period(visit), cached=cached), page)


@router.get("/facts")
def what_customers_tell_us(visit: AnyOperator) -> Response:
    desk, topics = visit.desk, dict.fromkeys(TOPICS, 0)
    for row in count_topics(desk.database, "customer"):
        topics[row["topic"]] = topics.get(row["topic"], 0) + row["facts"]
    visit.audit("view facts")
    return visit.page(
        "facts", topics=topics, labels=TOPICS, issues=commonest_issues(desk.database, desk.index, "customer")
    )


@router.get("/facts/topics/{topic}")
def facts_on_a_topic(topic: str, visit: AnyOperator, page: PageNumber = 1) -> Response:
    return _listed(visit, TOPICS.get(topic, "Facts"), facts("customer", topic=topic), page)


@router.get("/facts/issues/{memory_id}")
def facts_of_an_issue(memory_id: str, visit: AnyOperator, page: PageNumber = 1) -> Response:
    for issue in commonest_issues(visit.desk.database, visit.desk.index, "customer"):
        if memory_id in issue.ids:
            return _listed(visit, "Reports of one issue", facts("customer", ids=issue.ids), page)
    raise NotFound("That issue is no longer among the commonest.")


def _period(visit: Visit) -> Period:
    period = checked_query(visit, Period)
    visit.desk.digests.catch_up()
    return period


def _listed(
    visit: Visit,
    heading: str,
    figure: figures.Figure,
    page: int,
    value: Literal["wait", "score"] | None = None,
) -> Response:
    items, total = figures.page_of(visit.desk.database, figure, page)
    visit.audit("view insights")
    pages = ceil(total / figures.PAGE)
    return visit.page(
        "behind", heading=heading, items=items, total=total, value=value, page=page, pages=pages
    )
