"""What a small model is asked about an action: which one is meant, and its values. Both are held to a schema."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import RootModel

from agent.actions.questions import described
from agent.actions.values import kind_of
from agent.context import Context
from agent.endpoints import Endpoint, Schema, Values
from agent.llm.models import read_shape, schema_format
from agent.llm.prompt import Prompter, user

CHOOSE = "Classify the message above, as JSON. Choose the label that fits it exactly.\n{choices}"
OTHER_REQUEST = "other_request"
# A small model needs somewhere else to put each kind of message. Asked to reason first, it chooses worse.
OTHER_WISHES = {
    OTHER_REQUEST: "Any other thing to be done.",
    "problem_report": "Something went wrong.",
    "general_question": "A question, with nothing to be done.",
}
FILL = """{description}
Copy these values from the customer's messages, word for word, as JSON. Write null for one that they have not given.
{parameters}"""


@dataclass(frozen=True)
class Filler:
    prompter: Prompter

    async def choose(self, context: Context, endpoints: Sequence[Endpoint]) -> str:
        """One's tool name, or one of OTHER_WISHES."""
        wishes = {each.tool: each.description for each in endpoints} | OTHER_WISHES
        task = CHOOSE.format(choices="\n".join(f"{name}: {text}" for name, text in wishes.items()))
        reply = await self._ask(context, task, {"wish": {"type": "string", "enum": list(wishes)}})
        return str(reply.get("wish"))

    async def fill(self, context: Context, endpoint: Endpoint) -> Values:
        """As the model wrote them."""
        properties = endpoint.properties
        lines = "\n".join(f"{name}: {described(name, schema)}" for name, schema in properties.items())
        task = FILL.format(description=endpoint.description, parameters=lines)
        return await self._ask(context, task, {name: _or_null(schema) for name, schema in properties.items()})

    async def _ask(self, context: Context, task: str, properties: dict[str, Schema]) -> Values:
        shape = schema_format("Values", _object(properties))
        reply, _ = await self.prompter.reply(context, [], [user(task)], response_format=shape)
        return read_shape(reply, RootModel[dict[str, Any]]).root


def _object(properties: dict[str, Schema]) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _or_null(schema: Schema) -> Schema:
    return {"anyOf": [_outline(schema), {"type": "null"}]}


def _outline(schema: Schema) -> Schema:
    """Without patterns and bounds: held to those, a model bends a wrong value until it fits."""
    match kind_of(schema):
        case _ if "enum" in schema:
            return {"enum": schema["enum"]}
        case "object":
            return _object({name: _or_null(part) for name, part in schema.get("properties", {}).items()})
        case "array":
            return {"type": "array", "items": _outline(schema.get("items") or {})}
        case kind:
            return {"type": kind}
