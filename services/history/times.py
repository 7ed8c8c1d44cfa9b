"""The times of an export, however it spells them."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, tzinfo

from dateutil import parser

from stores.errors import InvalidInput

_NUMERIC = re.compile(r"(\d\d?)([./-])(\d\d?)\2\d{2,4}\b")


def is_day_first(texts: Iterable[str]) -> bool:
    """One date that can be read in only one way settles it for the whole file. Dots always put the day first."""
    dates = [found for text in texts if (found := _NUMERIC.match(text))]
    day_first = [each for each in dates if int(each[1]) > 12 or each[2] == "."]
    month_first = [each for each in dates if int(each[3]) > 12]
    doubtful = [each for each in dates if int(each[1]) != int(each[3])]
    if doubtful and bool(day_first) == bool(month_first):
        raise InvalidInput(
            f"In dates such as {doubtful[0][0]}, the day cannot be told from the month. Write them as 2026-03-31."
        )
    return bool(day_first)


def read_time(text: str, zone: tzinfo, *, day_first: bool) -> datetime:
    """Raises ValueError. `zone` is for a time that names none."""
    if re.fullmatch(r"\d{10}(?:\d{3}|\.\d+)?", text):  # seconds or milliseconds since 1970
        return datetime.fromtimestamp(int(text[:10]), UTC)
    is_first = day_first and bool(_NUMERIC.match(text))
    try:
        # Whatever the text lacks is taken from the default, so two defaults show that.
        moment, again = (
            parser.parse(
                text[:100], default=datetime(2000 + n, 1 + n, 1 + n), dayfirst=is_first, tzinfos=_offset
            )
            for n in (0, 1)
        )
        if moment != again or not 1970 < moment.year < 9999:
            raise ValueError
        zoned: datetime = moment.replace(tzinfo=moment.tzinfo or zone)
        return zoned.astimezone(UTC)
    except (ValueError, OverflowError) as error:
        raise ValueError(
            f"“{text[:40]}” is not a date, such as 2026-03-31 09:30 or 2026-03-31T09:30+02:00"
        ) from error


def _offset(name: str | None, seconds: int | None) -> int | None:
    if name and seconds is None:  # "CST" is Chicago's and Beijing's
        raise ValueError
    return seconds
