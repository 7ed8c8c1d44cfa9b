"""All that is held about a customer, as one JSON object that is never whole in memory."""

from base64 import b64encode
from collections.abc import Iterator
from typing import Any

from pydantic_core import to_json
from sqlalchemy import LargeBinary, inspect, select, tuple_
from sqlalchemy.orm import undefer

from agent.memory.kinds import text_for_customer
from stores.sql import Database
from stores.tables import Customer, Memory, Personal

ROWS_AT_ONCE = 50
SLICE_BYTES = 3 * 2**16  # a multiple of three, so that the slices of base64 join up


def export(database: Database, customer: Customer, *, for_staff: bool) -> Iterator[bytes]:
    """Every row of every table of customer data, so that a new table cannot be forgotten.

    What the customer was never sent is only `for_staff`: the team's notes, a model's drafts, traces and reports.
    """
    yield b'{"customer":'
    yield from _object(customer, for_staff)
    tables: list[Any] = Personal.__subclasses__()
    for table in tables:
        marks = table.__table__.info
        if not for_staff and (marks.get("staff_only") or marks.get("derived")):
            continue
        yield b",%s:[" % to_json(table.__tablename__)
        for place, row in enumerate(_rows(database, customer.id, table)):
            if place:
                yield b","
            yield from _object(row, for_staff)
        yield b"]"
    yield b"}"


def _rows(database: Database, customer_id: str, table: Any) -> Iterator[Any]:
    """No transaction is open between batches, so a slow reader holds up nobody."""
    key, columns = inspect(table).primary_key, inspect(table).columns
    oldest_first = [columns.get("created_at", key[0]), *key]
    theirs = select(table).where(table.customer_id == customer_id).order_by(*oldest_first)
    with database.customer(customer_id) as session:
        keys = [tuple(each) for each in session.execute(theirs.with_only_columns(*key))]
    at_once = 1 if any(isinstance(column.type, LargeBinary) for column in columns) else ROWS_AT_ONCE
    for first in range(0, len(keys), at_once):
        batch = theirs.where(tuple_(*key).in_(keys[first : first + at_once])).options(undefer("*"))
        with database.customer(customer_id) as session:
            rows = session.scalars(batch).all()
        yield from rows


def _is_exported(column: Any, for_staff: bool) -> bool:
    return not column.info.get("derived") and (for_staff or not column.info.get("staff_only"))


def _object(row: Any, for_staff: bool) -> Iterator[bytes]:
    columns = inspect(type(row)).columns.items()
    values = {name: getattr(row, name) for name, column in columns if _is_exported(column, for_staff)}
    if isinstance(row, Memory) and not for_staff:
        values["text"] = text_for_customer(row)
    files = {name: values.pop(name) for name in list(values) if isinstance(values[name], bytes)}
    head = to_json(values, inf_nan_mode="null")
    if not files:
        yield head
        return
    yield head.removesuffix(b"}")
    for name, content in files.items():
        yield b',%s:"' % to_json(name)
        for start in range(0, len(content), SLICE_BYTES):
            yield b64encode(content[start : start + SLICE_BYTES])
        yield b'"'
    yield b"}"
