"""The ways in which a turn ends."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from agent.events import Awaited, Choice, Citation, Outcome


@dataclass(frozen=True)
class Ending:
    outcome: ClassVar[Outcome]
    answer: str = ""  # from the sources
    closing: str = ""  # what we say of a miss, an action or a handover
    citations: Sequence[Citation] = ()
    choices: Sequence[Choice] = ()
    menu: str = ""  # the choices, numbered for a client that shows only text
    awaits: Awaited | None = None
    lacks_an_article: bool = False  # for the console's list of articles to write
    is_personal: bool = False  # it rests on more than the documents

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, [self.answer, self.closing]))


class Answered(Ending):
    """Checked words, lines that a model confirmed, a correction, or a fixed reply."""

    outcome = Outcome.ANSWERED


class Quoted(Ending):
    """The source's own lines, which no model confirmed."""

    outcome = Outcome.QUOTED


class Asking(Ending):
    """A question back, for more detail or for a yes."""

    outcome = Outcome.ANSWERED


class Offering(Ending):
    """Choices alone. Until one is taken, the question has no answer."""

    outcome = Outcome.ABSTAINED


class Declined(Ending):
    outcome = Outcome.ABSTAINED


class HandedOver(Ending):
    outcome = Outcome.ESCALATED
