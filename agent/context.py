"""What every stage of a turn is given, and the record that they leave."""

import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from opentelemetry.trace import get_tracer

from agent.conversations.transcript import Turn
from agent.conversations.window import Window
from agent.events import Usage
from agent.language.quoting import new_text

tracer = get_tracer(__name__)


class Trace:
    """For people to read afterwards. The stages write to it, and none reads it."""

    def __init__(self) -> None:
        self._notes: dict[str, Any] = {"check": []}
        self._milliseconds: dict[str, float] = {}
        self._started = time.perf_counter()

    def note(self, **notes: object) -> None:
        self._notes |= notes

    def add(self, name: str, entry: object) -> None:
        self._notes.setdefault(name, []).append(entry)

    def mark(self, moment: str) -> None:
        self._milliseconds.setdefault(moment, self._elapsed())

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        before, span = self._elapsed(), tracer.start_span(stage)
        try:
            yield
        finally:
            span.end()
            spent = self._milliseconds.get(stage, 0) + self._elapsed() - before
            self._milliseconds[stage] = round(spent, 1)

    def stored(self) -> dict[str, Any]:
        return self._notes | {"ms": self._milliseconds | {"total": self._elapsed()}}

    def _elapsed(self) -> float:
        return round((time.perf_counter() - self._started) * 1000, 1)


@dataclass(frozen=True)
class Context:
    turn: Turn
    window: Window
    usage: Usage = field(default_factory=Usage)
    trace: Trace = field(default_factory=Trace)
    # Understanding tries the search that finding then needs, so the finder keeps its results here.
    searches: dict[Hashable, Any] = field(default_factory=dict)

    @cached_property
    def text(self) -> str:
        """The message, without a quoted e-mail history."""
        return new_text(self.turn.text)
