"""Resolutions over time, as stacked bars."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from math import ceil

from agent.conversations.resolution import Resolution
from agent.reports.insights import Counts, Day

MOST_BARS = 62


@dataclass(frozen=True)
class Bar:
    first: date
    last: date
    counts: Counts


def bars(days: Sequence[Day], first: date, last: date) -> list[Bar]:
    """One for each day, empty or not. In a long range, each stands for several."""
    length = (last - first).days + 1
    width = ceil(length / MOST_BARS)
    drawn = [
        Bar(first + timedelta(start), first + timedelta(min(start + width, length) - 1), Counts())
        for start in range(0, length, width)
    ]
    for day in days:
        for resolution in Resolution:
            drawn[(day.day - first).days // width].counts.add(resolution, getattr(day, resolution))
    return drawn
