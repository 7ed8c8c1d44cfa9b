"""What SQLite needs, to be shared by threads and processes."""

import sqlite3
import time
from collections.abc import Callable
from typing import Any

from sqlalchemy import Engine, event

WAIT_SECONDS = 30
# A write that began by reading a changed schema, as after VACUUM, would be refused the lock without waiting.
OPTIONS = {"timeout": WAIT_SECONDS, "isolation_level": "IMMEDIATE"}


def configure(engine: Engine) -> None:
    event.listen(engine, "connect", _set_up)
    event.listen(engine, "do_execute", _execute)
    event.listen(engine, "do_executemany", _execute_many)


def _set_up(connection: sqlite3.Connection, _: object) -> None:
    # If two switch a new file at once, SQLite refuses one of them without waiting for its timeout.
    _outlast(sqlite3.SQLITE_BUSY, connection.execute, "PRAGMA journal_mode=WAL")
    # SQLite's own knows only ASCII, so a search for "émile" would miss "Émile".
    connection.create_function("lower", 1, lambda text: text and text.lower(), deterministic=True)
    for pragma in ("foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _execute(cursor: sqlite3.Cursor, statement: str, parameters: Any, _: object) -> bool:
    """After a VACUUM, a connection's first use of a full-text index fails, before it has done anything."""
    _outlast(sqlite3.SQLITE_SCHEMA, cursor.execute, statement, parameters)
    return True


def _execute_many(cursor: sqlite3.Cursor, statement: str, parameters: Any, _: object) -> bool:
    _outlast(sqlite3.SQLITE_SCHEMA, cursor.executemany, statement, parameters)
    return True


def _outlast(error_code: int, run: Callable[..., object], *arguments: object) -> None:
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        try:
            run(*arguments)
            return
        except sqlite3.OperationalError as error:
            if getattr(error, "sqlite_errorcode", None) != error_code or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
