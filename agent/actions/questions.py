"""What the customer is asked before a call. Code writes it, from the operator's words."""

import re
from collections.abc import Mapping
from typing import Any

from agent.endpoints import CUSTOMER, PLACEHOLDER, Action, Endpoint, Schema, Values

_MARKUP = re.compile(r"[`*\[\\]")


def confirmation(action: Action, values: Values, customer: str, words: Mapping[str, str]) -> str:
    """The template, and under it any value that the template leaves out, in the `words` that the customer knows it by."""
    known, named = values | {CUSTOMER: customer}, PLACEHOLDER.findall(action.confirm)
    question = PLACEHOLDER.sub(lambda name: shown(known[name[1]]), action.confirm)
    others = [
        f"- {action.properties.get(name, {}).get('title') or name.replace('_', ' ')}: "
        + shown(words.get(name, values[name]))
        for name in dict.fromkeys([*action.properties, *values])
        if name in values and name not in named
    ]
    return "\n".join([question, "", *others]).strip()


def list_of_missing(endpoint: Endpoint, values: Values) -> str:
    return "\n".join(f"- {described(name, endpoint.properties[name])}" for name in endpoint.missing(values))


def described(name: str, schema: Schema) -> str:
    words = str(schema.get("description") or schema.get("title") or name.replace("_", " "))
    return f"{words} ({', '.join(map(str, schema['enum']))})" if "enum" in schema else words


def shown(value: Any) -> str:
    """Escaped, so that a value cannot become Markdown."""
    match value:
        case bool():
            return "yes" if value else "no"
        case dict():
            return ", ".join(f"{name.replace('_', ' ')}: {shown(part)}" for name, part in value.items())
        case list():
            return ", ".join(map(shown, value))
    return _MARKUP.sub(r"\\\g<0>", str(value))
