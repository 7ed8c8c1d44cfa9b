"""What can be known to be wrong with a procedure before any customer meets it."""

import ast
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from agent.endpoints import Action, Endpoint, Lookup
from agent.procedures.definition import FIELD, Procedure, ProcedureStep
from agent.procedures.expressions import ATTRIBUTES, CONSTANTS, TODAY, Path, paths_in


@dataclass(frozen=True)
class Soundness:
    procedure: Procedure
    lookups: Mapping[str, Lookup]
    actions: Mapping[str, Action]

    def check(self) -> None:
        """Raises ValueError, with the place and the cause."""
        for test in (self._check_names, self._check_way, self._check_values):
            for number, step in enumerate(self.procedure.steps):
                try:
                    test(number, step)
                except ValueError as error:
                    raise ValueError(
                        f"the procedure {self.procedure.name}, step {number + 1}: {error}"
                    ) from None

    def _check_names(self, number: int, step: ProcedureStep) -> None:
        names = [each.name for each in self.procedure.steps]
        if step.name and step.name in names[:number]:
            raise ValueError(f"an earlier step is named `{step.name}` too")
        if step.go_to and step.go_to not in names:
            raise ValueError(f"no step is named `{step.go_to}`")
        if step.kind not in ("lookup", "action"):
            return
        endpoint: Endpoint | None = self.lookups.get(step.lookup) or self.actions.get(step.action)
        if endpoint is None:
            raise ValueError(f"the profile has no {step.kind} named `{step.text}`")
        if missing := endpoint.missing(step.with_):
            raise ValueError(f"{endpoint.name} needs `{missing[0]}`; give it in `with`")
        if unknown := [name for name in step.with_ if not endpoint.may_take(name)]:
            raise ValueError(f"{endpoint.name} has no parameter `{unknown[0]}`")

    def _check_way(self, number: int, step: ProcedureStep) -> None:
        if number and number not in self._reached(0):
            raise ValueError("it can never be reached")
        if step.action and self.actions[step.action].approval and self.procedure.after(number) is not None:
            raise ValueError(
                f"{step.action} goes to a person for approval, so no step can follow; add `end = true`"
            )
        if None not in self._reached(number):
            raise ValueError("no way leads from here to an end, so it would loop for ever")
        if number in self._reached(number, lambda passed: not passed.ask):
            raise ValueError("it can come round again with no question between, so it could loop for ever")

    def _check_values(self, number: int, step: ProcedureStep) -> None:
        earlier = [each for n, each in enumerate(self.procedure.steps) if number in self._reached(n)]
        known = {TODAY, ATTRIBUTES, *CONSTANTS, *(each.into for each in earlier)}
        texts = [*FIELD.findall(step.text), *step.with_.values()]
        shown = [path for text in texts for path in paths_in(text)]
        of_a_row = [path for text in FIELD.findall(step.label) for path in paths_in(text)]
        shown_of_a_row = [
            path if path[0] == step.into and path[1:] else (step.into, *path) for path in of_a_row
        ]
        labelled = [
            (each.into,)
            for each in earlier
            if each.choose_from and f"{{{each.into}}}" in step.text and not step.with_
        ]
        read = [path for text in (step.when, step.choose_from) if text for path in paths_in(text)]
        read += [path for path in (paths_in(step.only) if step.only else []) if path[0] != step.into]
        if unknown := [path[0] for path in (*shown, *read) if path[0] not in known]:
            raise ValueError(f"no step before it sets `{unknown[0]}` (a plain text needs quotes of its own)")
        if step.choose_from and not any(self._origins(paths_in(step.choose_from)[0])):
            raise ValueError("`choose_from` must name a look-up's result, or a list in it")
        for path in (each for each in (*shown, *shown_of_a_row) if each not in labelled):
            for lookup, field in self._origins(path):
                if not lookup.tells(field):
                    raise ValueError(
                        f"the customer would see `{'.'.join(path)}`, which the `tell` of {lookup.name} does not name"
                    )
        self._check_options(step)

    def _check_options(self, step: ProcedureStep) -> None:
        """A misspelt option would make its branch unreachable."""
        for node in ast.walk(ast.parse(step.when.strip())):
            match node:
                case ast.Compare(ast.Name(name), [ast.Eq() | ast.NotEq()], [ast.Constant(str(value))]):
                    self._check_option(name, value)
                case ast.Compare(ast.Name(name), [ast.In() | ast.NotIn()], [ast.List(items)]):
                    for item in items:
                        if isinstance(item, ast.Constant) and isinstance(item.value, str):
                            self._check_option(name, item.value)

    def _check_option(self, name: str, value: str) -> None:
        asks = [each for each in self.procedure.steps if each.into == name]
        allowed = [option for each in asks for option in each.options]
        if asks and all(each.type == "yes_no" for each in asks):
            raise ValueError(f"`{name}` is true or false, so write `{name}` or `not {name}`")
        if asks and all(each.options for each in asks) and value not in allowed:
            raise ValueError(f"`{name}` is never “{value}”, but one of {', '.join(allowed)}")

    def _origins(self, path: Path, seen: frozenset[str] = frozenset()) -> Iterator[tuple[Lookup, Path]]:
        """Each look-up that the value may come from, and which of its fields it is."""
        for step in self.procedure.steps:
            if step.into == path[0] and step.lookup:
                yield self.lookups[step.lookup], path[1:]
            elif step.into == path[0] and step.choose_from and step.into not in seen:
                for rows in paths_in(step.choose_from):
                    yield from self._origins((*rows, *path[1:]), seen | {step.into})

    def _reached(
        self, start: int, may_pass: Callable[[ProcedureStep], bool] = lambda _: True
    ) -> set[int | None]:
        """The steps that can follow this one. None is the end."""
        reached, waiting = set[int | None](), [start]
        while waiting:
            if not may_pass(step := self.procedure.steps[number := waiting.pop()]):
                continue
            is_fixed = step.when.strip() in CONSTANTS
            may_run = not (is_fixed and not CONSTANTS[step.when.strip()])
            may_be_skipped = step.when and not (is_fixed and CONSTANTS[step.when.strip()])
            ways = {self.procedure.after(number)} if may_run else set()
            ways |= {self.procedure.below(number)} if may_be_skipped else set()
            waiting += [each for each in ways - reached if each is not None]
            reached |= ways
        return reached
