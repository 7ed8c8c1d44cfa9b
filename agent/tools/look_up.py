"""The operator's look-ups. The customer's id comes from us, and the result is evidence."""

import asyncio
import logging
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import Field

from agent.actions.backend import UNREADABLE, Backend, cause_of
from agent.actions.progress import Progress
from agent.actions.questions import list_of_missing
from agent.context import Context
from agent.customers.directory import Customers
from agent.customers.names import VISITOR
from agent.endpoints import Lookup, Values
from agent.evidence import LOOK_UP, Call, Evidence, Note, Result
from agent.language.cards import mask_cards
from agent.steps import Step
from stores.errors import Unavailable
from stores.text import UNSTORABLE, shorten, terms

log = logging.getLogger(__name__)

MAX_CHARACTERS = 2000


class LookUp(Step):
    name: str
    values: Values = Field(default_factory=dict)

    def call(self) -> Call:
        return Call(LOOK_UP + self.name, self.values)


class Lookups:
    def __init__(self, customers: Customers, lookups: Sequence[Lookup], backend: Backend) -> None:
        self._customers = customers
        self._lookups = {lookup.name: lookup for lookup in lookups}
        self._backend = backend

    async def __call__(self, context: Context, step: LookUp) -> Result:
        lookup = self._lookups[step.name]
        customer = await asyncio.to_thread(self._customers.get, context.turn.customer_id)
        if context.window.by_mail or (customer.anonymous and not lookup.for_visitors):
            return Result(step.call(), note=Note.NEEDS_SIGN_IN)
        if lookup.missing(step.values):
            return Result(
                step.call(), note=Progress.NEEDS_VALUES, detail=list_of_missing(lookup, step.values)
            )
        return (await self._read(lookup, step, customer.name))[1]

    async def whole(self, context: Context, step: LookUp) -> tuple[Any, Result]:
        """For a procedure: the whole reply, and the result as it may be told.

        A mail's sender is unproven, so they are a visitor whom the company has never seen.
        """
        lookup, by_mail = self._lookups[step.name], context.window.by_mail
        customer = await asyncio.to_thread(self._customers.get, context.turn.customer_id)
        if (by_mail or customer.anonymous) and not lookup.for_visitors:
            return None, Result(step.call(), note=Note.NEEDS_SIGN_IN)
        name = VISITOR + context.turn.conversation_id if by_mail else customer.name
        return await self._read(lookup, step, name)

    async def _read(self, lookup: Lookup, step: LookUp, customer: str) -> tuple[Any, Result]:
        try:
            found = await self._backend.read(lookup, lookup.with_defaults(step.values), customer)
            found = _storable(_unwrapped(found, lookup))
            text = "\n".join(_lines(_told(found, lookup.tell)))
            is_empty = not any(_lines(found))
        except UNREADABLE as error:
            raise Unavailable(f"The look-up {lookup.name} failed: {cause_of(error)}") from error
        if not (text or is_empty):
            log.warning("The reply of the look-up %s has no field that its `tell` names.", lookup.name)
        text = shorten(mask_cards(text).strip(), MAX_CHARACTERS)
        evidence = [Evidence("result", text, lookup.name.replace("_", " "))] if text else []
        return found, Result(step.call(), evidence, succeeded=bool(text))


def _storable(value: Any, name: str = "") -> Any:
    """The field's name shows that a long number is an order's, and not a card's."""
    match value:
        case str():
            label = "order number: " if re.search(r"(?i)(?<!card.)(?:number|id|sku|ref\w*)$", name) else ""
            return mask_cards(label + UNSTORABLE.sub("", value)).removeprefix(label)
        case float() if not math.isfinite(value):
            return None
        case list():
            return list(map(_storable, value))
        case dict():
            return {_storable(key): _storable(item, key) for key, item in value.items()}
    return value


def _unwrapped(reply: Any, lookup: Lookup) -> Any:
    """A reply may be wrapped in "data", or in the look-up's own name, as in {"order": {…}}."""
    if not isinstance(reply, dict) or {*reply} & {path.partition(".")[0] for path in lookup.tell}:
        return reply
    if "*" in lookup.tell and [type(value) for value in reply.values()] != [list]:
        return reply
    names = terms(f"data result {lookup.name.replace('_', ' ')}")
    return next(
        (value for key, value in reply.items() if terms(key) and set(terms(key)) <= set(names)), reply
    )


def _told(value: Any, paths: Sequence[str]) -> Any:
    """Only the named fields. "items.name" is a field's own field, and a list stands for each of its items."""
    if "*" in paths:
        return value
    if isinstance(value, list):
        return [_told(item, paths) for item in value]
    if not isinstance(value, dict):
        return None
    inside = {
        key: [rest or "*" for first, _, rest in (path.partition(".") for path in paths) if first == key]
        for key in value
    }
    return {key: _told(value[key], own) for key, own in inside.items() if own}


def _lines(value: Any, name: str = "") -> Iterator[str]:
    """JSON as one line per record, so that the check compares a figure with its own record."""
    if isinstance(value, list):
        for item in value:
            yield from _lines(item, name)
    elif isinstance(value, dict):
        nested = {key: item for key, item in value.items() if isinstance(item, list | dict)}
        if own := [
            f"{key.replace('_', ' ')}: {item}"
            for key, item in value.items()
            if key not in nested and item is not None
        ]:
            yield (f"{name} – " if name else "") + ", ".join(own)
        for key, item in nested.items():
            yield from _lines(item, key.replace("_", " "))
    elif value is not None:
        yield f"{name}: {value}".removeprefix(": ")
