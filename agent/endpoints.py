"""The profile's look-ups and actions: calls to the company's own HTTP API."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from jsonschema import Draft202012Validator, SchemaError
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from agent.evidence import ESCALATE, LOOK_UP, OF_THE_DOCUMENTS, READ_ATTACHMENTS, SAVE_MEMORY, SEARCH_MEMORY

PLACEHOLDER = re.compile(r"\{([\w-]+)}")
ADDRESS = r"^(https?://[^/{}]+)?/"
CUSTOMER = "customer"  # the placeholder for the verified id
OWN_TOOLS = (*OF_THE_DOCUMENTS, SEARCH_MEMORY, SAVE_MEMORY, ESCALATE, READ_ATTACHMENTS)

Schema = dict[str, Any]
Values = dict[str, Any]
Method = Annotated[
    Literal["GET", "POST", "PUT", "PATCH", "DELETE"], BeforeValidator(lambda method: str(method).upper())
]


class Offer(BaseModel):
    """Something that a customer can ask for."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str = Field(pattern=r"^[a-z][a-z0-9_]{0,40}$")
    description: str
    examples: list[str] = []

    @property
    def tool(self) -> str:
        return self.name

    @property
    def properties(self) -> dict[str, Schema]:
        return {}

    def missing(self, values: Mapping[str, Any]) -> list[str]:
        return []


class Endpoint(Offer):
    url: str = Field(pattern=ADDRESS)
    parameters: Schema = {}
    timeout: float = Field(5, gt=0, le=60)

    @field_validator("parameters")
    @classmethod
    def _describes_an_object(cls, schema: Schema) -> Schema:
        try:
            Draft202012Validator.check_schema(schema)
            text = json.dumps(schema)
        except (SchemaError, TypeError) as error:
            raise ValueError(f"give a JSON Schema ({getattr(error, 'message', error)})") from error
        properties = schema.get("properties", {})
        has_tables = all(isinstance(each, dict) for each in properties.values())
        if schema.get("type", "object") != "object" or not has_tables:
            raise ValueError("give the schema of an object, with a table for each of its `properties`")
        if '"$ref":' in text:
            raise ValueError("write the schema out, without $ref")
        if CUSTOMER in properties:
            raise ValueError("`customer` is the verified id, so it cannot be a parameter")
        return schema

    @model_validator(mode="after")
    def _names_only_its_parameters(self) -> Self:
        if unknown := sorted(self._named() - {CUSTOMER, *self.properties}):
            raise ValueError(f"`{unknown[0]}` is not among the `properties` of its `parameters`")
        return self

    def _named(self) -> set[str]:
        return {*self.parameters.get("required", []), *PLACEHOLDER.findall(self.url)}

    @property
    def properties(self) -> dict[str, Schema]:
        return dict(self.parameters.get("properties", {}))

    def may_take(self, name: str) -> bool:
        return name in self.properties

    def with_defaults(self, values: Values) -> Values:
        defaults = {
            name: schema["default"] for name, schema in self.properties.items() if "default" in schema
        }
        return defaults | values

    def missing(self, values: Mapping[str, Any]) -> list[str]:
        """The required parameters that have neither a value nor a default."""
        needed = self._named() - {*self.with_defaults({}), *values}
        return [name for name in self.properties if name in needed]


class Lookup(Endpoint):
    """A call that only reads. Its reply is evidence."""

    for_visitors: bool = False
    tell: list[str] = Field([], validate_default=True)  # the fields that a customer or a model may see

    @field_validator("tell", mode="before")
    @classmethod
    def _names_what_may_be_told(cls, tell: object) -> object:
        if not tell:
            raise ValueError(
                'name the fields of the reply that customers may see, as in tell = ["status", "eta"], '
                'or write tell = "*" if all of it is meant for them'
            )
        return [tell] if isinstance(tell, str) else tell

    def tells(self, field: tuple[str, ...]) -> bool:
        return any(each == "*" or each.split(".") == [*field[: each.count(".") + 1]] for each in self.tell)

    def _named(self) -> set[str]:
        return super()._named() if self.parameters else set()  # other braces are then part of the address

    @property
    def tool(self) -> str:
        return LOOK_UP + self.name


class Action(Endpoint):
    """A call that changes something, once the customer has confirmed it."""

    method: Method = "POST"
    confirm: str = Field(min_length=1)
    approval: bool = False
    timeout: float = Field(10, gt=0, le=60)

    @field_validator("url")
    @classmethod
    def _has_no_other_braces(cls, url: str) -> str:
        if "{" in PLACEHOLDER.sub("", url):
            raise ValueError("write a parameter as {name}, and any other brace as %7B or %7D")
        return url

    def _named(self) -> set[str]:
        return {*super()._named(), *PLACEHOLDER.findall(self.confirm)}


def check_names(offers: Iterable[Offer]) -> None:
    taken = set(OWN_TOOLS)
    for offer in offers:
        if offer.tool in taken or (offer.name.startswith(LOOK_UP) and not isinstance(offer, Lookup)):
            raise ValueError(f"the name {offer.name} is taken")
        taken.add(offer.tool)


def fitted(schema: Schema, value: Any) -> Any:
    """An id is a number to one system, and a text to the next. "007" is never 7, which may be someone else's."""
    if schema.get("type") == "string" and type(value) is int:
        return str(value)
    is_a_number = isinstance(value, str) and re.fullmatch("0|[1-9][0-9]{0,17}", value)
    return int(value) if schema.get("type") == "integer" and is_a_number else value
