"""Validation errors as one line that is safe to show."""

from typing import Any


def describe(problem: Any) -> str:
    """One of pydantic's errors, without the value, which may be a secret or a customer's words."""
    return f"{'.'.join(map(str, problem['loc']))}: {problem['msg'].removeprefix('Value error, ')}"
