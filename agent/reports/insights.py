"""How the agent has been doing. A figure counts conversations by the filter that it links to, or is in figures.py."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from statistics import mean, median
from typing import Any

from pydantic import BaseModel, Field, computed_field
from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from agent.conversations.digests import Digests
from agent.conversations.filters import Period
from agent.conversations.resolution import NO_ARTICLE, Resolution
from agent.reports import figures
from agent.reports.grouping import group
from stores.errors import IndexUnavailable
from stores.index import Index
from stores.tables import Digest

MOST_TOPICS = 50
MOST_WORDINGS = 100  # each is embedded

Within = Sequence[ColumnElement[bool]]


class Counts(BaseModel):
    confirmed: int = 0
    assumed: int = 0
    unresolved: int = 0
    escalated: int = 0

    @property
    def resolved(self) -> int:
        return self.confirmed + self.assumed

    @property
    def counted(self) -> int:
        return self.resolved + self.unresolved + self.escalated

    @computed_field(description="Confirmed and assumed, over all four. Null if there are none.")  # type: ignore[prop-decorator]
    @property
    def rate(self) -> float | None:
        return self.resolved / self.counted if self.counted else None

    def add(self, resolution: str, count: int) -> None:
        setattr(self, resolution, getattr(self, resolution) + count)


class Day(Counts):
    day: date


class Topic(Counts):
    topic: str


class Uncovered(BaseModel):
    question: str
    unresolved: int
    asked: str = Field(description="For the filter of that name.")


class Ratings(BaseModel):
    up: int = Field(description="Conversations with a reply rated up.")
    down: int


class FirstReply(BaseModel):
    tickets: int = Field(description="Those that a person has replied to.")
    median_seconds: float | None


class Score(BaseModel):
    tickets: int
    mean: float | None = Field(description="From 1 to 5.")

    @classmethod
    def of(cls, scores: Sequence[int]) -> "Score":
        return cls(tickets=len(scores), mean=mean(scores) if scores else None)


class Satisfaction(Score):
    operators: dict[str, Score] = Field(description="By the ticket's owner.")


class Drafts(BaseModel):
    unchanged: int = 0
    edited: int = 0
    discarded: int = 0


class Spending(BaseModel):
    cost: float | None = Field(
        description="In dollars, of all conversations that have gone quiet, resolved or not. Null if a price is unknown."
    )
    tokens: int
    cost_per_resolution: float | None
    tokens_per_resolution: float | None


class Replies(BaseModel):
    total: int
    cached: int


class Insights(BaseModel):
    resolution: Counts
    days: list[Day] = Field(description="Those on which a counted conversation ended, in `zone`.")
    ratings: Ratings
    first_reply: FirstReply
    satisfaction: Satisfaction
    drafts: Drafts
    spending: Spending
    replies: Replies
    topics: list[Topic] = Field(description="Those with the most unresolved conversations first.")
    uncovered: list[Uncovered] = Field(description="Unresolved questions that no article answered, grouped.")
    pending: int = Field(description="Conversations not counted yet, just after an upgrade or a restore.")


def read_insights(digests: Digests, index: Index, period: Period) -> Insights:
    within, pending = period.within(), digests.catch_up()
    with digests.database.staff() as session:
        total, days, topics = _resolutions(session, digests, period)
        up, down, cost, tokens, unpriced = _sums(session, digests, within)
        first_reply, satisfaction = _first_reply(session, period), _satisfaction(session, period)
        drafts = {fate: figures.count(session, figures.drafts(period, fate)) for fate in Drafts.model_fields}
        replies, cached = (
            figures.count(session, figures.replies(period, cached=each)) for each in (False, True)
        )
        wordings = _uncovered_wordings(session, digests, within)
    return Insights(
        resolution=total,
        days=days,
        ratings=Ratings(up=up, down=down),
        first_reply=first_reply,
        satisfaction=satisfaction,
        drafts=Drafts(**drafts),
        spending=Spending(
            cost=None if unpriced else cost,
            tokens=tokens,
            cost_per_resolution=cost / total.resolved if total.resolved and not unpriced else None,
            tokens_per_resolution=tokens / total.resolved if total.resolved else None,
        ),
        replies=Replies(total=replies, cached=cached),
        topics=topics,
        uncovered=_grouped(index, wordings),
        pending=pending,
    )


def _resolutions(session: Session, digests: Digests, period: Period) -> tuple[Counts, list[Day], list[Topic]]:
    rows = session.execute(
        select(Digest.ended_at, Digest.topic, digests.resolution()).where(*period.within())
    )
    total, by_day, by_topic = Counts(), defaultdict[Any, Counts](Counts), defaultdict[str, Counts](Counts)
    for ended_at, topic, resolution in rows:
        day = ended_at.astimezone(period.zone).date()
        for counts in (total, by_day[day], by_topic[topic]) if resolution else ():
            counts.add(resolution, 1)
    days = [Day(day=day, **dict(by_day[day])) for day in sorted(by_day)]
    topics = [Topic(topic=topic, **dict(counts)) for topic, counts in by_topic.items()]
    topics.sort(key=lambda each: (-each.unresolved, -each.escalated, -each.counted, each.topic))
    return total, days, topics[:MOST_TOPICS]


def _sums(session: Session, digests: Digests, within: Within) -> list[Any]:
    sums = select(
        *(func.count().filter(Digest.ratings.contains(rating)) for rating in ("up", "down")),
        *(func.sum(column).filter(digests.is_quiet()) for column in (Digest.cost, Digest.tokens)),
        func.count().filter(digests.is_quiet(), Digest.has_unpriced_calls),
    )
    return [value or 0 for value in session.execute(sums.where(*within)).one()]


def _first_reply(session: Session, period: Period) -> FirstReply:
    waits = [
        (row.value - row.moment).total_seconds() for row in session.execute(figures.first_replies(period))
    ]
    return FirstReply(tickets=len(waits), median_seconds=median(waits) if waits else None)


def _satisfaction(session: Session, period: Period) -> Satisfaction:
    scores = defaultdict(list)
    for row in session.execute(figures.satisfaction(period)):
        scores[row.operator].append(row.value)
    whole = Score.of([score for own in scores.values() for score in own])
    return Satisfaction(**dict(whole), operators={name: Score.of(scores[name]) for name in sorted(scores)})


def _uncovered_wordings(session: Session, digests: Digests, within: Within) -> Sequence[Any]:
    """The commonest, and then the latest."""
    wordings = (
        select(Digest.question, func.count().label("times"), func.max(Digest.id).label("example"))
        .where(Digest.topic == NO_ARTICLE, digests.resolution() == Resolution.UNRESOLVED.value, *within)
        .group_by(Digest.question)
        .order_by(func.count().desc(), func.max(Digest.ended_at).desc())
    )
    return session.execute(wordings.limit(MOST_WORDINGS)).all()


def _grouped(index: Index, wordings: Sequence[Any]) -> list[Uncovered]:
    try:
        groups = group(index.embedder(), [each.question for each in wordings])
    except IndexUnavailable:  # a hosted embedder is down, so each wording stands alone
        groups = [[place] for place in range(len(wordings))]
    uncovered = [
        Uncovered(
            question=wordings[places[0]].question,
            unresolved=sum(wordings[place].times for place in places),
            asked=",".join(str(wordings[place].example) for place in places),
        )
        for places in groups
    ]
    return sorted(uncovered, key=lambda each: -each.unresolved)
