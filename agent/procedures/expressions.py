"""A procedure's conditions and values. They look like Python, but only compare, count and read fields."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping
from datetime import date
from functools import partial
from operator import eq, ne
from typing import Any

from simpleeval import EvalWithCompoundTypes, InvalidExpression

CONSTANTS = {"true": True, "false": False, "null": None}
TODAY, ATTRIBUTES = "today", "attributes"
FUNCTIONS = ("days_since", "days_until", "len")
RESERVED = (*CONSTANTS, TODAY, ATTRIBUTES, *FUNCTIONS)
_COMPARISONS = (ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_ALLOWED = (
    *(ast.Name, ast.Attribute, ast.Subscript, ast.Constant, ast.List, ast.Load, ast.Call, ast.IfExp),
    *(ast.BoolOp, ast.And, ast.Or, ast.UnaryOp, ast.Not, ast.USub),
    *(ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Div),
    *(ast.Compare, *_COMPARISONS, ast.In, ast.NotIn),
)

Path = tuple[str, ...]  # a name, and the fields under it


class Undecidable(Exception):
    """The data is not as the procedure expects. The message never holds any of it."""


def paths_in(expression: str) -> list[Path]:
    """All that it reads. Raises ValueError if it is not an expression of this language."""
    try:
        tree = ast.parse(expression.strip(), mode="eval").body
    except SyntaxError as error:
        raise ValueError(f"cannot read “{expression}” ({error.msg})") from error
    for node in ast.walk(tree):
        if not isinstance(node, _ALLOWED):
            raise ValueError(f"“{expression}” may only compare, add up and read fields")
        if isinstance(node, ast.Subscript) and not re.fullmatch(r"-?\d+|'.*'", ast.unparse(node.slice)):
            raise ValueError(f"in “{expression}”, only a number or a text in quotes may stand in brackets")
        if isinstance(node, ast.Call) and (ast.unparse(node.func) not in FUNCTIONS or len(node.args) != 1):
            raise ValueError(
                f"in “{expression}”, the functions are {', '.join(FUNCTIONS)}, of one value each"
            )
    return list(_paths(tree))


def evaluate(expression: str, values: Mapping[str, Any], today: date) -> Any:
    """A field that is not there is an error, and never a false."""
    functions: dict[str, Callable[[Any], int]] = {
        "days_since": lambda day: (today - date.fromisoformat(day[:10])).days,
        "days_until": lambda day: (date.fromisoformat(day[:10]) - today).days,
        "len": len,
    }
    evaluator = EvalWithCompoundTypes(
        functions=functions, names={**values, **CONSTANTS, TODAY: today.isoformat()}
    )
    # Only a record's fields, and never an attribute of a Python object.
    evaluator.nodes[ast.Attribute] = lambda node: _field(evaluator.eval(expression, node.value), node.attr)
    evaluator.operators |= {kind: partial(_compared, evaluator.operators[kind]) for kind in _COMPARISONS}
    try:
        return evaluator.eval(expression)
    except (InvalidExpression, LookupError, TypeError, ValueError, ArithmeticError) as error:
        cause = "a field is missing" if isinstance(error, LookupError) else "a value is of the wrong kind"
        raise Undecidable(f"in “{expression}”, {cause}") from error


def is_only_equality(expression: str, name: str, value: str) -> bool:
    """Whether it says `name == value`, however that is spaced or quoted."""
    return ast.unparse(ast.parse(expression.strip())) == f"{name} == {value!r}"


def _field(record: Any, name: str) -> Any:
    """Some systems write a false as a text, which would count as true."""
    value = record[name]
    return {"true": True, "false": False}.get(value.lower(), value) if isinstance(value, str) else value


def _compared(compare: Callable[[Any, Any], bool], one: Any, other: Any) -> bool:
    """A text is never quietly unequal to a number, and only dates have an order among texts."""
    is_for_equality, texts = compare in (eq, ne), [each for each in (one, other) if isinstance(each, str)]
    if len(texts) == 1 and None not in (one, other):
        raise TypeError
    if len(texts) == 2 and not is_for_equality:
        return compare(*(date.fromisoformat(each[:10]) for each in texts))
    return compare(one, other)


def _paths(node: ast.AST) -> Iterator[Path]:
    fields: list[str] = []
    while isinstance(node, ast.Attribute | ast.Subscript):
        if isinstance(node, ast.Attribute):
            fields.insert(0, node.attr)
        elif isinstance(node.slice, ast.Constant) and isinstance(node.slice.value, str):
            fields.insert(0, node.slice.value)
        node = node.value
    if isinstance(node, ast.Name):
        yield (node.id, *fields)
    for child in node.args if isinstance(node, ast.Call) else ast.iter_child_nodes(node):
        yield from _paths(child)
