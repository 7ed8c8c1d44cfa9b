"""Clearing what deleted rows leave in an SQLite file.

`secure_delete` zeroes a deleted row, but three kinds of copy outlive it: words in a full-text index, what a row left
in a page when SQLite moved it, and pages in the write-ahead log. Only VACUUM clears the second, and writers wait for it.
"""

import sqlite3
import time
from contextlib import closing

FULL_TEXT_TABLES = "SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE % USING fts5%'"
PAGES_AT_ONCE = 1000
MOST_STRUCTURE_BYTES = 1000  # of a full-text index's list of levels, at two bytes a level
LOCK_SECONDS, PAUSE_SECONDS = 0.1, 0.3  # how long writers wait for us, and then we for them


def sweep(path: str, patience: float) -> None:
    """Raises TimeoutError if a reader, such as a backup, keeps it waiting for `patience` seconds."""
    with closing(sqlite3.connect(path, timeout=patience, isolation_level=None)) as database:
        database.execute("PRAGMA secure_delete=ON")
        for [table] in database.execute(FULL_TEXT_TABLES).fetchall():
            _merge_full_text(database, table)
        _empty_the_log(
            database, patience
        )  # or each attempt during a backup would add a copy of the file to it
        database.execute("VACUUM")
        _empty_the_log(database, patience)


def _merge_full_text(database: sqlite3.Connection, table: str) -> None:
    """FTS5's `optimize`, in short transactions. A negative size begins it, and a step that does nothing ends it."""
    step = f'INSERT INTO "{table}" ("{table}", rank) VALUES (\'merge\', ?)'
    size = -PAGES_AT_ONCE
    while True:
        before = database.total_changes
        database.execute(step, [size])
        if database.total_changes - before < 2:
            break
        size = PAGES_AT_ONCE
        time.sleep(LOCK_SECONDS)
    # SQLite 3.40 adds an empty level at each merge, and at 2,000 levels it calls the index corrupt.
    [structure] = database.execute(f'SELECT block FROM "{table}_data" WHERE id = 10').fetchone()
    if len(structure) > MOST_STRUCTURE_BYTES:
        database.execute(f'INSERT INTO "{table}" ("{table}") VALUES (\'rebuild\')')


def _empty_the_log(database: sqlite3.Connection, patience: float) -> None:
    """In short attempts, since each holds up the writers."""
    deadline = time.monotonic() + patience
    database.execute(f"PRAGMA busy_timeout={LOCK_SECONDS * 1000:.0f}")
    database.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()  # most of the work, and it takes no lock
    while database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]:
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(PAUSE_SECONDS)
    database.execute(f"PRAGMA busy_timeout={patience * 1000:.0f}")
