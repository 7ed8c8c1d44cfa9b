"""Limits on rates and on turns in progress. Each replica counts for itself, so a limit needs no round trip."""

import math
import time
from collections import Counter
from collections.abc import Callable

from limits import parse
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from stores.errors import TooMany

OWN_TURNS = 4
CROWDED = 0.8  # of the limit on turns; what is left is kept for customers who have few


class Limits:
    def __init__(self, max_turns: int) -> None:
        self._rates = FixedWindowRateLimiter(MemoryStorage())
        self._max_turns = max_turns
        self._turns: Counter[object] = Counter()

    def spend(self, rate: str | None, *key: str) -> None:
        if rate and not self._rates.hit(parse(rate), *key):
            wait = max(math.ceil(self._rates.get_window_stats(parse(rate), *key).reset_time - time.time()), 1)
            raise TooMany(f"That is past the limit of {rate}. Try again in {wait} seconds.", wait)

    def admit(self, customer: object, *, trusted: bool) -> Callable[[], None]:
        """Counts a turn as running. Returns the function to call when it ends."""
        running = self._turns.total()
        if running >= self._max_turns:
            raise TooMany("We are very busy. Try again shortly.")
        if self._turns[customer] >= OWN_TURNS and (not trusted or running >= CROWDED * self._max_turns):
            raise TooMany("Earlier messages are still being answered. Try again shortly.")
        self._turns[customer] += 1

        def leave() -> None:
            self._turns[customer] -= 1
            if not self._turns[customer]:
                del self._turns[customer]

        return leave
