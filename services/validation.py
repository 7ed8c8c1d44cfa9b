"""Validation errors as one line that is safe to show."""

from typing import Any


def describe(problem: Any) -> str:
    """One of pydantic's errors, without the value, which may be a secret or a customer's words."""
    place, cause = ".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, ")
    return f"{place}: {cause}" if place else str(cause)
