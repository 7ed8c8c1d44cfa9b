"""What every part of a turn is given, and the record that they leave."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from opentelemetry.trace import get_tracer

from agent.conversations.transcript import Turn
from agent.conversations.window import Window
from agent.events import Usage
from agent.language.detection import language_of
from agent.language.quoting import new_text
from stores.audiences import Viewer
from stores.text import count_words

tracer = get_tracer(__name__)


class Trace:
    """For people to read afterwards. A turn writes to it, and never reads it."""

    def __init__(self) -> None:
        self._notes: dict[str, Any] = {"check": []}
        self._milliseconds: dict[str, float] = {}
        self._started = time.perf_counter()

    def note(self, **notes: object) -> None:
        self._notes |= notes

    def add(self, name: str, entry: object) -> None:
        self._notes.setdefault(name, []).append(entry)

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
    documents_language: str
    usage: Usage = field(default_factory=Usage)
    trace: Trace = field(default_factory=Trace)
    model_errors: list[str] = field(default_factory=list)  # the turn went on without the model

    @cached_property
    def text(self) -> str:
        """The message, without a quoted e-mail history."""
        return new_text(self.turn.text)

    @cached_property
    def language(self) -> str:
        """The customer's. A word or two tell nothing, nor does an answer to our question, such as an address."""
        said = [content[:1000] for role, content in self.window.said() if role == "user"]
        earlier = ([text for text in said if count_words(text) > 3] or said)[-3:]
        texts = [" ".join(text[:250] for text in earlier)] if self.window.awaited() else []
        found = map(language_of, [*texts, self.text, *reversed(earlier)])
        return next(filter(None, found), self.documents_language)

    @property
    def viewer(self) -> Viewer:
        return self.window.viewer

    @property
    def is_foreign(self) -> bool:
        return self.language != self.documents_language
