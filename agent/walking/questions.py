"""A step's question as it is put to one customer, and the values that the steps before it have brought."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from agent.actions.questions import shown
from agent.context import Context
from agent.labels import TRANSLATED, Labels
from agent.procedures.definition import FIELD, Procedure, ProcedureStep
from agent.procedures.expressions import ATTRIBUTES, Undecidable, evaluate
from agent.procedures.runs import Passed
from agent.profile import Profile
from stores.tables import now
from stores.text import shorten

LONGEST_LABEL = 120


class _Attributes(dict[str, Any]):
    """Not every customer has every attribute."""

    def __missing__(self, name: str) -> None:
        return None


@dataclass(frozen=True)
class Question:
    number: int
    step: ProcedureStep
    text: str
    options: dict[str, Any]  # by their labels

    def answered(self, value: Any, words: str) -> Passed:
        return Passed(self.number, value, words, f"{self.text} {words}")

    def chosen(self, label: str) -> Passed:
        return self.answered(self.options[label], label)


@dataclass(frozen=True)
class Scene:
    """A procedure, for one customer on one day."""

    context: Context
    profile: Profile
    procedure: Procedure

    @property
    def today(self) -> date:
        return self.profile.day_of(now())

    def standing(self, trail: Sequence[Passed]) -> dict[int, Passed]:
        """By their places. Going back withdraws the values of the steps that are to come again."""
        steps, found = self.procedure.steps, dict[int, Passed]()
        for place, passed in enumerate(trail):
            found[place] = passed
            if (target := self.procedure.after(passed.step)) is not None and target <= passed.step:
                found = {
                    n: each for n, each in found.items() if each.step < target or steps[each.step].action
                }
        return found

    def values(self, trail: Sequence[Passed]) -> dict[str, Any]:
        """A step that was skipped leaves its value null."""
        steps = self.procedure.steps
        return (
            {step.into: None for step in steps}
            | {steps[each.step].into: each.value for each in self.standing(trail).values()}
            | {ATTRIBUTES: _Attributes(self.context.viewer.attributes)}
        )

    def evaluate(self, expression: str, trail: Sequence[Passed]) -> Any:
        return evaluate(expression, self.values(trail), self.today)

    def answers(self, trail: Sequence[Passed]) -> dict[str, str]:
        """As the customer saw them, so a date is written out."""
        steps = self.procedure.steps
        return {
            steps[each.step].into: each.shown
            for each in self.standing(trail).values()
            if steps[each.step].ask
        }

    def filled(self, text: str, trail: Sequence[Passed]) -> str:
        """As Markdown."""
        answers = self.answers(trail)

        def words(expression: str) -> str:
            value = answers.get(expression.strip()) or self.evaluate(expression, trail)
            return "" if value is None else shown(value)

        return FIELD.sub(lambda field: words(field[1]), text)

    def question(self, number: int, trail: Sequence[Passed]) -> Question:
        step = self.procedure.steps[number]
        options: dict[str, Any] = {label: value for value, label in step.options.items()}
        if step.type == "yes_no":
            language = self.context.language
            labels = TRANSLATED.get(language, Labels())
            options = {labels.yes: True, labels.no: False}
        if step.choose_from:
            options = self._rows(step, self.values(trail))
        return Question(number, step, self.filled(step.ask, trail), options)

    def _rows(self, step: ProcedureStep, values: Mapping[str, Any]) -> dict[str, Any]:
        rows, today = evaluate(step.choose_from, values, self.today) or [], self.today
        rows = [rows] if isinstance(rows, dict) else rows  # as some servers give a list of one
        if not (isinstance(rows, list) and all(isinstance(row, dict) for row in rows)):
            raise Undecidable(f"“{step.choose_from}” is not a list of records")
        options, namesakes = {}, Counter[str]()
        for row in rows:
            if not step.only or evaluate(step.only, {**values, step.into: row}, today):
                namesakes[label := _label(step.label, {step.into: row} | row, today)] += 1
                options[label if namesakes[label] == 1 else f"{label} ({namesakes[label]})"] = row
        return options


def _label(template: str, row: Mapping[str, Any], today: date) -> str:
    text = FIELD.sub(
        lambda field: "" if (part := evaluate(field[1], row, today)) is None else str(part), template
    )
    return shorten(" ".join(text.split()), LONGEST_LABEL)
