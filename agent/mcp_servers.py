"""The profile's `[[mcp]]`. Each tool that it lists becomes a look-up or an action, and no other is ever used."""

import re
from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from agent.endpoints import ADDRESS, CUSTOMER, PLACEHOLDER, Action, Endpoint, Lookup, Schema

Schemas = Mapping[str, Schema]  # of each tool's arguments, as its server gives them


class McpTool(Endpoint):
    name: str = Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,50}$")
    remote_name: str
    customer_argument: str  # empty for a tool that is about no customer
    token_variable: str

    def may_take(self, name: str) -> bool:
        """Only the server knows its parameters, and it is asked before each call."""
        return name != self.customer_argument


class McpLookup(McpTool, Lookup):
    pass


class McpAction(McpTool, Action):
    timeout: float = Field(10, gt=0, le=60)


class McpServer(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    url: str = Field(pattern=ADDRESS)
    customer_argument: str
    token_variable: str = ""  # the environment variable that holds its bearer token
    tools: dict[str, dict[str, Any]] = Field(min_length=1)

    @model_validator(mode="after")
    def _lists_look_ups_and_actions(self) -> Self:
        for name in self.tools:
            try:
                tool = self._tool(name, {})
            except ValidationError as error:
                problem = error.errors()[0]
                place = ".".join(map(str, ["tools", name, *problem["loc"]]))
                raise ValueError(f"{place}: {problem['msg'].removeprefix('Value error, ')}") from None
            if tool.customer_argument in tool.properties:
                raise ValueError(
                    f"tools.{name}: `{tool.customer_argument}` is the verified id; write {{customer}} to show it"
                )
        return self

    def endpoints(self, schemas: Schemas) -> list[McpTool]:
        return [self._tool(name, schemas.get(name, {})) for name in self.tools]

    def _tool(self, name: str, schema: Schema) -> McpTool:
        own = {"customer_argument": self.customer_argument} | self.tools[name]
        confirmed = [each for each in PLACEHOLDER.findall(str(own.get("confirm"))) if each != CUSTOMER]
        defaults = {
            "name": name.replace(".", "_"),
            "description": re.sub(r"[\W_]+", " ", name).capitalize() + ".",
            "parameters": _parameters(schema, confirmed, own["customer_argument"]),
        }
        fixed = {"url": self.url, "remote_name": name, "token_variable": self.token_variable}
        return (McpAction if "confirm" in own else McpLookup).model_validate(defaults | own | fixed)


def _parameters(schema: Schema, confirmed: list[str], customer_argument: str) -> Schema:
    """Only those that are needed, and of each only its type. A server's descriptions would reach the model."""
    required = [name for name in schema.get("required", []) if name not in (customer_argument, CUSTOMER)]
    properties = {}
    for name in dict.fromkeys([*confirmed, *required]):
        given = schema.get("properties", {}).get(name)
        given = given if isinstance(given, dict) else {}
        properties[name] = {key: given[key] for key in ("type", "enum", "pattern") if key in given}
    return {"type": "object", "properties": properties, "required": required} if properties else {}
