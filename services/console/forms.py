"""What the console's forms share: asking before anything is overwritten, and plain words for a bad value."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Form, Query
from pydantic import BaseModel, ValidationError

from services.console.access import Typed, Visit
from stores.audiences import read_audience
from stores.errors import Conflict, InvalidInput
from stores.text import shorten

Model = TypeVar("Model", bound=BaseModel)
Pressed = Annotated[bool, Form()]
Words = Annotated[str, Query(max_length=2000)]
PageNumber = Annotated[int, Query(ge=1, le=1_000_000)]

WORDINGS = {  # by pydantic's name for the fault
    "missing": "{field} is missing",
    "too_short": "{field} is empty",
    "too_long": "{field} may have {max_length:,} {units}",
    "greater_than_equal": "{field} must be at least {ge:,}",
    "less_than_equal": "{field} may be at most {le:,}",
    "int_parsing": "{field} must be a whole number",
    "float_parsing": "{field} must be a number",
    "datetime_from_date_parsing": "{field} must be a date, such as 2026-03-31",
    "value_error": "{error}",
}
FIELDS = {"q": "The search", "since": "The first day", "until": "The last day", "email": "The e-mail address"}


class AreYouSure(Conflict):
    """It is done if the form is sent again with `insist`."""

    def __init__(self, message: str, button: str) -> None:
        super().__init__(message)
        self.button = button


def version_of(value: object) -> str:
    """For a form's field `was`."""
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class _Saving:
    was: Typed = ""  # the version that the form showed; empty if it makes something new
    insist: Pressed = False

    def ask_first(self, what: str, stored: object, wanted: object, shown: object = None) -> None:
        """Unless nothing is stored, or it is what the form showed, or what it wants."""
        if self.insist or stored in (None, wanted) or self.was == version_of(stored):
            return
        news = (
            f"Someone has saved {what} since you opened this page" if self.was else f"There is already {what}"
        )
        text = shown or stored
        now = " / ".join(map(str, text)) if isinstance(text, list) else str(text)
        raise AreYouSure(f"{news}. It reads: “{shorten(now, 300)}”", "Replace it with mine")


Saving = Annotated[_Saving, Depends(_Saving)]


def in_plain_words(problem: Any, field: str = "") -> str:
    """One of pydantic's errors."""
    name = next((each for each in reversed(problem["loc"]) if isinstance(each, str)), "")
    field = field or FIELDS.get(name, f"The {name.replace('_', ' ')}")
    units = "characters" if isinstance(problem["input"], str) else "lines"
    wording = WORDINGS.get(problem["type"].removeprefix("string_"), "{field} does not look right")
    text = wording.format(field=field, units=units, **problem.get("ctx", {}))
    return f"{text[0].upper()}{text[1:]}."


def checked(model: type[Model], given: dict[str, Any], field: str = "") -> Model:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise InvalidInput(in_plain_words(error.errors()[0], field)) from error


def checked_query(visit: Visit, model: type[Model]) -> Model:
    given = {name: value for name, value in visit.request.query_params.items() if value.strip()}
    return checked(model, {"zone": visit.zone} | given)


def read_query(visit: Visit, model: type[Model]) -> tuple[Model | None, str]:
    """Or what is wrong with it, for the page to show beside what was typed."""
    try:
        return checked_query(visit, model), ""
    except InvalidInput as error:
        return None, str(error)


def change_audience(
    visit: Visit, saving: Saving, subject: str, stored: str, typed: str, store: Callable[[str, str], None]
) -> None:
    """Of a document or a source."""
    wanted = read_audience(typed)
    if saving.was:
        saving.ask_first("this audience", stored, wanted, stored or "everyone")
    store(subject, wanted)
    visit.audit(f"set audience to {wanted or 'everyone'}", subject)
