"""Telling an operator how far a long step has come."""

import logging
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

log = logging.getLogger(__name__)

EVERY_SECONDS = 3

Item = TypeVar("Item")


def with_progress(items: Iterable[Item], total: int, what: str) -> Iterator[Item]:
    """It logs at warning level, the lowest that commands show."""
    shown_at = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - shown_at >= EVERY_SECONDS:
            log.warning("%s: %s of %s", what, f"{done:,}", f"{total:,}")
            shown_at = time.monotonic()
        yield item
