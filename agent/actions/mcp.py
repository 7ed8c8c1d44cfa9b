"""Calls to the company's MCP servers. Each has a session of its own, so nothing passes between customers."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from jsonschema import Draft202012Validator
from referencing import Registry

from agent.endpoints import Schema, Values, fitted
from agent.mcp_servers import McpTool, Schemas

if TYPE_CHECKING:
    from mcp import Client

MOST_PAGES = 20  # of a server's list of tools
_FROM_THE_SDK = re.compile(r"^Error executing tool \S+?(?:: |$)")

Signer = Callable[[str, str, bytes], dict[str, str]]  # the headers for a method, a path and a body


class NotCalled(Exception):
    """The server is away, or its tool is no longer as the profile says."""


class NoResult(Exception):
    """The tool was called, and may or may not have done its work."""


@dataclass(frozen=True)
class ToolResult:
    content: Any  # text, or parsed JSON
    is_refusal: bool


async def list_schemas(url: str, sign: Signer, seconds: float) -> Schemas:
    try:
        async with _session(url, sign, seconds) as client:
            return await _schemas(client)
    except Exception as error:  # the SDK raises its own, its HTTP client's, and groups of both
        raise NotCalled(_cause(error)) from None


async def call_tool(url: str, sign: Signer, tool: McpTool, values: Values, customer: str) -> ToolResult:
    """One call, never repeated. The schema is read first, so that a changed tool is not called at all."""
    is_called, result = False, None
    try:
        async with _session(url, sign, tool.timeout) as client:
            arguments = bound_arguments(
                tool, (await _schemas(client)).get(tool.remote_name), values, customer
            )
            is_called = True
            result = await client.session.call_tool(tool.remote_name, arguments)
    except Exception as error:
        if result is None:  # or else only the parting failed
            raise (NoResult if is_called else NotCalled)(_cause(error)) from None
    text = "\n".join(blocks := [block.text for block in result.content if block.type == "text"])
    if result.is_error:
        if not (reason := _FROM_THE_SDK.sub("", text)):
            raise NoResult("the tool crashed")
        return ToolResult(reason, True)
    if (content := result.structured_content) is None:
        with suppress(ValueError, RecursionError):
            parsed = list(map(json.loads, blocks))  # a list may come as one block a row
            return ToolResult(parsed[0] if len(parsed) == 1 else parsed, False)
        return ToolResult(text, False)
    is_wrapped = isinstance(content, dict) and content.keys() == {"result"}  # as the SDK does with a list
    return ToolResult(content["result"] if is_wrapped else content, False)


def mismatch(tool: McpTool, schema: Schema | None) -> str | None:
    """Why the tool cannot be used as its server now has it."""
    if schema is None:
        return f"the server has no tool {tool.remote_name}"
    names = schema.get("properties", {})
    if names and tool.customer_argument and tool.customer_argument not in names:
        # Under a new name, the id would be the customer's to give.
        return f"{tool.remote_name} has no argument {tool.customer_argument}"
    return None


def bound_arguments(tool: McpTool, schema: Schema | None, values: Values, customer: str) -> Values:
    if (problem := mismatch(tool, schema)) or schema is None:
        raise NotCalled(problem)
    names, arguments = schema.get("properties", {}), dict(values)
    if unknown := sorted(arguments.keys() - names.keys()):  # a server would drop it without a word
        raise NotCalled(f"{tool.remote_name} has no argument {unknown[0]}")
    if tool.customer_argument in names:
        arguments[tool.customer_argument] = fitted(names[tool.customer_argument], customer)
    # With an empty registry, a $ref fetches nothing.
    for error in Draft202012Validator(schema, registry=Registry()).iter_errors(arguments):
        raise NotCalled(
            f"{tool.remote_name} no longer takes these arguments ({error.json_path}: {error.validator})"
        )
    return arguments


@asynccontextmanager
async def _session(url: str, sign: Signer, seconds: float) -> AsyncIterator["Client"]:
    await asyncio.to_thread(import_module, "mcp")  # takes a second, so a profile with no server never pays
    from httpx2 import AsyncClient, Request
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client

    async def signed(request: Request) -> None:
        request.headers.update(sign(request.method, request.url.raw_path.decode(), request.content))

    async with (
        asyncio.timeout(seconds),
        AsyncClient(timeout=seconds, event_hooks={"request": [signed]}) as http,
        Client(streamable_http_client(url, http_client=http), cache=None) as client,
    ):
        yield client


async def _schemas(client: "Client") -> Schemas:
    schemas, cursor = dict[str, Schema](), None
    for _ in range(MOST_PAGES):
        page = await client.list_tools(cursor=cursor)
        schemas |= {tool.name: tool.input_schema for tool in page.tools}
        if not (cursor := page.next_cursor):
            break
    return schemas


def _cause(error: BaseException) -> str:
    """Others' messages may repeat a customer's words, so only their kind is kept."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error) if isinstance(error, NotCalled) else type(error).__name__
