"""When the team is at work."""

from datetime import UTC, date, datetime, time, timedelta
from itertools import count
from typing import Literal, get_args
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field

Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


class OfficeHours(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    timezone: ZoneInfo
    days: list[Day] = Field(["mon", "tue", "wed", "thu", "fri"], min_length=1)
    opens: time = time(9)
    closes: time = time(17)  # if it is no later than `opens`, on the next day
    holidays: list[date] = []

    def next_opening(self, moment: datetime) -> datetime | None:
        """None while the office is open."""
        shifts = filter(None, (self._shift(moment, days) for days in count(-1)))
        opening = next(opening for opening, closing in shifts if moment < closing)
        return opening if moment < opening else None

    def before(self, moment: datetime, length: timedelta) -> datetime:
        """The latest time since which the office has been open for so long."""
        for shift in filter(None, (self._shift(moment, days) for days in count(0, -1))):
            opening, closing = (
                min(each, moment).astimezone(UTC) for each in shift
            )  # or clock changes go uncounted
            if closing - opening >= length:
                break
            length -= closing - opening
        return closing - length

    def _shift(self, moment: datetime, days_later: int) -> tuple[datetime, datetime] | None:
        day = moment.astimezone(self.timezone).date() + timedelta(days_later)
        if get_args(Day)[day.weekday()] not in self.days or day in self.holidays:
            return None
        last_day = day + timedelta(days=self.closes <= self.opens)
        return datetime.combine(day, self.opens, self.timezone), datetime.combine(
            last_day, self.closes, self.timezone
        )
