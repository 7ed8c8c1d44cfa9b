"""Whom a document is for, and whether someone is among them.

`plan=business,enterprise;country=DE` means one of those plans and that country. `staff` means operators alone, and
an empty audience everyone. Letter case does not matter.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import AfterValidator, Field

from stores.errors import InvalidInput
from stores.text import shorten

STAFF, BRAND = "staff", "brand"
LONGEST_AUDIENCE = 2000
MOST_ATTRIBUTES, MOST_VALUES, LONGEST_VALUE = 20, 50, 200
HOW_TO_WRITE_ONE = "Write `staff`, or conditions such as plan=business,enterprise;country=DE."

_NAME = re.compile(r"[^\W\d][\w.-]{0,39}")


def _checked(attributes: dict[str, str | list[str]]) -> dict[str, str | list[str]]:
    if len(attributes) > MOST_ATTRIBUTES or not all(map(_NAME.fullmatch, attributes)):
        raise ValueError(f"give up to {MOST_ATTRIBUTES} attributes, each named by a word such as `plan`")
    for values in map(_listed, attributes.values()):
        if len(values) > MOST_VALUES or not all(
            len(each) <= LONGEST_VALUE and each.isprintable() for each in values
        ):
            raise ValueError(
                f"an attribute may have {MOST_VALUES} values, of {LONGEST_VALUE} printable characters"
            )
    return {name.lower(): values for name, values in attributes.items()}


Attributes = Annotated[
    dict[str, str | list[str]],
    AfterValidator(_checked),
    Field(description="What the company says of a customer, such as their `plan` or `brand`."),
]


@dataclass(frozen=True)
class Viewer:
    """Someone who asks. An operator's draft is for a customer, so it has that customer's attributes."""

    attributes: Mapping[str, str | list[str]] = field(default_factory=dict)
    is_staff: bool = False
    sees_all: bool = False

    def is_in(self, audience: str) -> bool:
        return self.sees_all or all(map(self._meets, filter(None, audience.split(";"))))

    def _meets(self, condition: str) -> bool:
        if condition == STAFF:
            return self.is_staff
        name, _, wanted = condition.partition("=")
        held = {value.strip().casefold() for value in _listed(self.attributes.get(name, []))}
        return not held.isdisjoint(wanted.casefold().split(","))


ANYONE = Viewer()


def read_audience(text: str) -> str:
    """As it is stored. What cannot be read is refused, and is never taken for everyone."""
    word = text.strip().lower()
    if word in ("", "everyone", STAFF):
        return STAFF if word == STAFF else ""
    pairs = [part.partition("=") for part in text.split(";") if part.strip()]
    conditions = {
        name.strip().lower(): [each.strip() for each in values.split(",")] for name, _, values in pairs
    }
    values = [value for own in conditions.values() for value in own]
    if (
        not 0 < len(conditions) == len(pairs)
        or len(text) > LONGEST_AUDIENCE
        or not all(map(_NAME.fullmatch, conditions))
        or not all(value.isprintable() and re.fullmatch(r"[^=\"\[\]{}|*]+", value) for value in values)
    ):
        shown = "".join(filter(str.isprintable, shorten(text.strip(), 100)))
        raise InvalidInput(f"“{shown}” is not an audience. {HOW_TO_WRITE_ONE}")
    return ";".join(f"{name}={','.join(own)}" for name, own in conditions.items())


def given_audience(text: str) -> str:
    """Where a blank is more likely an unset variable than a wish to publish."""
    if not text.strip():
        raise InvalidInput(f"The audience is blank. Write `everyone`, or leave it out. {HOW_TO_WRITE_ONE}")
    return read_audience(text) or "everyone"


def as_written(audience: str) -> str:
    """From `all_of`, one that `read_audience` takes, and that has nobody more in it."""
    conditions: dict[str, list[str]] = {}
    for name, _, values in (part.partition("=") for part in audience.split(";") if part):
        listed = values.casefold().split(",")
        conditions[name] = [each for each in conditions.get(name, listed) if each in listed]
    return STAFF if STAFF in audience.split(";") or not all(conditions.values()) else as_text(conditions)


def all_of(*audiences: str) -> str:
    """Those who are in every one."""
    return ";".join(dict.fromkeys(part for each in audiences for part in each.split(";") if part))


def attributes_in(text: str) -> dict[str, str | list[str]]:
    """From `plan=business;country=DE`. Of an audience, this gives someone who is in it."""
    try:
        pairs = [part.split("=") for part in read_audience(text).split(";") if part]
        return _checked({name: values.split(",") if "," in values else values for name, values in pairs})
    except (InvalidInput, ValueError) as error:
        raise InvalidInput("Write attributes as in plan=business;country=DE.") from error


def as_text(attributes: Mapping[str, str | list[str]]) -> str:
    return ";".join(f"{name}={','.join(_listed(values))}" for name, values in attributes.items() if values)


def brand_of(attributes: Mapping[str, str | list[str]]) -> str | None:
    return next((each.strip().lower() for each in _listed(attributes.get(BRAND, []))), None)


def _listed(values: str | list[str]) -> list[str]:
    return [values] if isinstance(values, str) else values
