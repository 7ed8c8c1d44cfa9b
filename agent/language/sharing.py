"""A cache for slow work. With `lru_cache` alone, each thread that arrives before the first has ended starts again."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import lru_cache
from typing import TypeVar, TypeVarTuple

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")

MOST_KEPT = 4


def shared(work: Callable[[*Arguments], Result]) -> Callable[[*Arguments], Result]:
    """Calls that overlap share one result, or one failure. Only a result is kept."""
    cached: Callable[..., Result] = lru_cache(MOST_KEPT)(work)
    running: dict[tuple[*Arguments], Future[Result]] = {}

    def call(*arguments: *Arguments) -> Result:
        mine: Future[Result] = Future()
        if (first := running.setdefault(arguments, mine)) is mine:
            try:
                mine.set_result(cached(*arguments))
            except BaseException as error:
                mine.set_exception(error)
            del running[arguments]
        return first.result()

    return call
