"""Tool calls that a model wrote as text. They are run or retried, and never shown."""

import json
import re
from typing import Any

from agent.evidence import ESCALATE, LOOK_UP, SAVE_MEMORY, SEARCH_KNOWLEDGE, SEARCH_MEMORY, Call

LONGEST_CALLS = 6000  # characters; each false start costs a pass over the text
_MARK = re.compile(
    rf"""</?tool_|<function|<\||\[TOOL_CALLS]|```\s*tool
        |{SEARCH_KNOWLEDGE}|{SEARCH_MEMORY}|{SAVE_MEMORY}|{ESCALATE}|{LOOK_UP}
        |["']name["']\s*:\s*["'][^"']*["']\s*,\s*["'](?:arguments|parameters)["']\s*:""",
    re.VERBOSE,
)


def is_a_call(text: str) -> bool:
    """It names a tool, or has a call's shape. Other JSON, as in an example for an API, is prose."""
    return bool(_MARK.search(text))


def read_calls(text: str) -> list[Call]:
    """The calls in the text, or one that is sure to be refused, so that the model is told to try again."""
    calls, position, text = [], 0, text[:LONGEST_CALLS]
    while (start := text.find("{", position)) >= 0:
        try:
            value, position = json.JSONDecoder().raw_decode(text, start)
        except (ValueError, RecursionError):
            position = start + 1
            continue
        if call := _as_call(value):
            calls.append(call)
    return calls or [Call("", None)]


def _as_call(value: dict[str, Any]) -> Call | None:
    if isinstance(value.get("function"), dict):
        value = value["function"]
    if not isinstance(value.get("name"), str):
        return None
    arguments = value.get("arguments", value.get("parameters"))
    return Call(value["name"], arguments if isinstance(arguments, dict) else None)
