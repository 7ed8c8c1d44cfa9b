"""The profile's `[[procedures]]`."""

import hashlib
import keyword
import re
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from agent.endpoints import Offer
from agent.procedures.expressions import RESERVED

FIELD = re.compile(r"\{([^{}]*)}")  # in a text, as in {order.number}
MOST_STEPS = 60
# Each kind of step, and the keys that only it may have.
KINDS = {
    "ask": {"into", "type", "currency", "pattern", "options", "choose_from", "only", "label"},
    "lookup": {"into", "with_"},
    "action": {"with_"},
    "say": set(),
    "answer": set(),
    "hand_over": set(),
}

Type = Literal["text", "yes_no", "number", "amount", "date", "past_date", "future_date"]


class ProcedureStep(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_min_length=1)

    ask: str = ""
    lookup: str = ""
    action: str = ""
    say: str = ""
    answer: str = ""
    hand_over: str = ""

    name: str = ""  # for a `go_to`
    when: str = ""
    go_to: str = ""
    end: bool = False

    into: str = ""
    with_: dict[str, str] = Field({}, alias="with")
    type: Type = "text"
    currency: str = Field("", pattern="^[A-Z]{3}$")
    pattern: re.Pattern[str] | None = None
    options: dict[str, str] = {}  # each value, and its button
    choose_from: str = ""
    only: str = ""
    label: str = ""

    @field_validator("options", mode="before")
    @classmethod
    def _may_be_a_list(cls, options: object) -> object:
        return {str(each): each for each in options} if isinstance(options, list) else options

    @field_validator("into")
    @classmethod
    def _is_a_free_name(cls, name: str) -> str:
        if not name.isidentifier() or keyword.iskeyword(name) or name in RESERVED:
            raise ValueError(f"`{name}` cannot be a value's name; choose another, of letters and underscores")
        return name

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        given = self.model_fields_set
        if len(given & KINDS.keys()) > 1 or not (self.kind or self.go_to or self.end):
            raise ValueError(f"give one of {', '.join(KINDS)}")
        if stray := sorted(given - {self.kind, "name", "when", "go_to", "end"} - KINDS.get(self.kind, set())):
            raise ValueError(f"this kind of step takes no `{stray[0].rstrip('_')}`")
        faults = {
            "give `into`, a name for its value": self.kind in ("ask", "lookup") and not self.into,
            "give only one of `type`, `pattern`, `options` and `choose_from`": (
                len(given & {"type", "pattern", "options", "choose_from"}) > 1
            ),
            "`choose_from` and `label` go together": bool(self.choose_from) != bool(self.label),
            "`only` needs `choose_from`": self.only and not self.choose_from,
            '`type = "amount"` and `currency` go together': (self.type == "amount") != bool(self.currency),
            "nothing follows `end` or `hand_over`, so drop `go_to`": self.go_to and self.stops,
        }
        if fault := next((fault for fault, is_so in faults.items() if is_so), None):
            raise ValueError(fault)
        return self

    @property
    def kind(self) -> str:
        """Empty for a step that only jumps or ends."""
        return next((kind for kind in KINDS if getattr(self, kind)), "")

    @property
    def text(self) -> str:
        return str(getattr(self, self.kind, ""))

    @property
    def stops(self) -> bool:
        return self.end or bool(self.hand_over)


class Procedure(Offer):
    examples: list[str] = Field(min_length=1)
    steps: list[ProcedureStep] = Field(min_length=1, max_length=MOST_STEPS)

    @property
    def version(self) -> str:
        """Of its shape. A stored step's number means the same for as long as this does."""
        shape = [
            (step.kind, step.into, step.action, step.lookup, step.type, step.currency, step.choose_from)
            for step in self.steps
        ]
        return hashlib.sha256(repr(shape).encode()).hexdigest()[:12]

    def after(self, number: int) -> int | None:
        """The step that follows one that was carried out. None at the end."""
        step = self.steps[number]
        if step.go_to:
            return [each.name for each in self.steps].index(step.go_to)
        return None if step.stops else self.below(number)

    def below(self, number: int) -> int | None:
        return number + 1 if number + 1 < len(self.steps) else None
