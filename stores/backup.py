"""All of SQL as one gzipped file of JSON lines, which either database can load. Qdrant is rebuilt from it.

The first line names the schema's revision, and each other line is `[table, row]`. Tables are read from the
database and not from the code, so that an old backup is loaded into its own schema and then migrated.
"""

import gzip
import json
import zlib
from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any, BinaryIO

from alembic.runtime.migration import MigrationContext
from sqlalchemy import (
    JSON,
    Column,
    Connection,
    DateTime,
    LargeBinary,
    MetaData,
    delete,
    event,
    select,
    update,
)
from sqlalchemy import Table as Reflected
from sqlalchemy.exc import IntegrityError

from stores.errors import Conflict, InvalidInput, NotFound
from stores.recovery import leave_index_to_fill, replaced_generations
from stores.sql import Database, upgrade
from stores.sweep import FULL_TEXT_TABLES
from stores.tables import Customer, Document, Erasure, Memory, Operator, Table, now

FORMAT = "frontdesk-backup-1"
BATCH_BYTES = 2**20


def write_backup(database: Database, file: BinaryIO) -> Counter[str]:
    """Returns the number of rows in each table."""
    counts: Counter[str] = Counter()
    with database.snapshot() as connection:
        if not (revision := MigrationContext.configure(connection).get_current_revision()):
            raise NotFound("There is nothing to back up; check FRONTDESK_HOME or FRONTDESK_DATABASE_URL.")
        with gzip.open(file, "wt", 6, "utf-8") as lines:
            print(json.dumps({"format": FORMAT, "revision": revision}), file=lines)
            for name, table in _tables(connection).items():
                if not (columns := _original_columns(table)):
                    continue
                for row in connection.execute(select(*columns).execution_options(yield_per=20)).mappings():
                    print(json.dumps([name, dict(row)], default=_encode), file=lines)
                    counts[name] += 1
            print(json.dumps({"rows": counts}), file=lines)
    return counts


def restore_backup(
    database: Database, file: BinaryIO, *, replace: bool, erased: Collection[str], embedding_model: str | None
) -> Counter[str]:
    """All or nothing. The customers and memories in `erased`, and those that this database has erased, stay so.

    `finish_restore` does the rest. An `embedding_model` takes the place of the backup's.
    """
    with database.schema_lock() as connection:
        if not replace and any(
            connection.scalar(select(each.id).limit(1)) for each in (Customer, Document, Operator)
        ):
            raise Conflict("This database holds data. Pass --replace to overwrite it.")
        erased = {*erased, *connection.scalars(select(Erasure.id))}
        replaced = replaced_generations(connection)
        _drop_everything(connection)
        try:
            counts = _load(connection, file)
        except (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError, IntegrityError) as error:
            raise InvalidInput("That is not a whole Frontdesk backup. Nothing was changed.") from error
        upgrade(connection, "head")
        blank = update(Memory).values(text="", quote="", public_text=None, status="deleted", ended_at=now())
        for id_ in erased:
            connection.execute(delete(Customer).where(Customer.id == id_))
            connection.execute(blank.where(Memory.id == id_, Memory.status != "deleted"))
            connection.execute(database.insert(Erasure).values(id=id_).on_conflict_do_nothing())
        leave_index_to_fill(connection, replaced, embedding_model)
        if database.is_postgres:
            connection.exec_driver_sql(
                "SELECT setval(pg_get_serial_sequence('jobs', 'id'), max(id)) FROM jobs"
            )
    return counts


def _drop_everything(connection: Connection) -> None:
    Table.metadata.drop_all(connection)
    connection.exec_driver_sql("DROP TABLE alembic_version")
    if connection.dialect.name == "sqlite":
        for name in connection.exec_driver_sql(FULL_TEXT_TABLES).scalars().all():
            connection.exec_driver_sql(f'DROP TABLE "{name}"')


def _load(connection: Connection, file: BinaryIO) -> Counter[str]:
    counts: Counter[str] = Counter()
    with gzip.open(file, "rt", encoding="utf-8") as lines:
        head = json.loads(lines.readline(1000))
        if head["format"] != FORMAT:
            raise ValueError("another format")
        upgrade(connection, head["revision"])
        tables = _tables(connection)
        for name, rows in _batches(lines):
            connection.execute(tables[name].insert(), [_decode(tables[name], row) for row in rows])
            counts[name] += len(rows)
    return counts


def _batches(lines: Iterator[str]) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    name, size = "", 0
    rows: list[dict[str, Any]] = []
    for line in lines:
        entry = json.loads(line)
        is_last = isinstance(entry, dict)
        if rows and (is_last or entry[0] != name or size > BATCH_BYTES):
            yield name, rows
            rows, size = [], 0
        if is_last:
            next(lines, None)  # gzip checks its sum at the end of the file
            return
        name, size = entry[0], size + len(line)
        rows.append(entry[1])
    raise EOFError("the backup broke off")


def _tables(connection: Connection) -> dict[str, Reflected]:
    """Ours, each after those that it refers to."""
    found = MetaData()
    event.listen(found, "column_reflect", _keep_nulls)
    found.reflect(connection, only=lambda name, _: name in Table.metadata.tables)
    return {table.name: table for table in found.sorted_tables}


def _keep_nulls(_inspector: object, _table: object, column: dict[str, Any]) -> None:
    """Or an SQL NULL would be restored as JSON's `null`, which `IS NOT NULL` counts as a value."""
    if isinstance(column["type"], JSON):
        column["type"] = JSON(none_as_null=True)


def _original_columns(table: Reflected) -> list[Column[Any]]:
    """What is marked as derived is left out, and worked out again after a restore."""
    ours = Table.metadata.tables[table.name]
    derived = {column.name for column in ours.columns if column.info.get("derived")}
    return [] if ours.info.get("derived") else [each for each in table.columns if each.name not in derived]


def _encode(value: bytes | datetime) -> str:
    return value.isoformat() if isinstance(value, datetime) else b64encode(value).decode()


def _decode(table: Reflected, row: dict[str, Any]) -> dict[str, Any]:
    for name, value in row.items():
        if value is not None and isinstance(table.c[name].type, DateTime):
            row[name] = datetime.fromisoformat(value)
        elif value is not None and isinstance(table.c[name].type, LargeBinary):
            row[name] = b64decode(value)
    return row
