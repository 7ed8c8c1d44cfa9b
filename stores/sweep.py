"""Clearing what deleted rows leave in an SQLite file, without rewriting it or keeping writers waiting.

`secure_delete` zeroes a deleted row, but three kinds of copy outlive it: words in a full-text index, pages in
the write-ahead log, and what a row left in a page's unused middle when SQLite moved it. VACUUM clears the last
only by rewriting every page under the write lock. This finds the few such pages, and zeroes just that space.

It runs as a program of its own, since a process that closes the file loses all of SQLite's locks on it.
The format is described at https://sqlite.org/fileformat2.html#b_tree_pages.
"""

import os
import sqlite3
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

FULL_TEXT_TABLES = "SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE % USING fts5%'"
HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}  # of a b-tree page, by its first byte
MOST_PAGES = 2 << 24  # past this, the link that starts an overflow page could be taken for such a byte
PAGES_AT_ONCE = 1000
MOST_STRUCTURE_BYTES = 1000  # of a full-text index's list of levels, at two bytes a level
LOCK_SECONDS, PAUSE_SECONDS = 0.1, 0.3  # how long writers wait for us, and then we for them


def sweep(path: Path, patience: float) -> None:
    """Raises TimeoutError if one step is kept waiting for `patience` seconds, as a backup may do."""
    with (
        path.open("r+b", buffering=0) as file,
        closing(sqlite3.connect(path, timeout=patience, isolation_level=None)) as database,
    ):
        database.execute("PRAGMA secure_delete=ON")
        for [table] in database.execute(FULL_TEXT_TABLES).fetchall():
            _merge_full_text(database, table)
        database.execute(f"PRAGMA busy_timeout={LOCK_SECONDS * 1000:.0f}")
        with _file_alone(database, path, patience):
            size, count = (_pragma(database, name) for name in ("page_size", "page_count"))
        if count >= MOST_PAGES or _pragma(database, "auto_vacuum"):  # other pages could pass for b-tree ones
            database.execute("VACUUM")
            with _file_alone(database, path, patience):
                return
        pages = [page for page, _, _ in _leftovers(file.fileno(), size, range(count))]
        for first in range(0, len(pages), PAGES_AT_ONCE):
            time.sleep(PAUSE_SECONDS if first else 0)
            with _file_alone(database, path, patience):
                for page, start, end in _leftovers(file.fileno(), size, pages[first : first + PAGES_AT_ONCE]):
                    os.pwrite(file.fileno(), bytes(end - start), page * size + start)
                # Any commit makes the other connections drop the pages that they have cached.
                database.execute(f"PRAGMA user_version={_pragma(database, 'user_version')}")
        os.fsync(file.fileno())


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


@contextmanager
def _file_alone(database: sqlite3.Connection, path: Path, patience: float) -> Iterator[None]:
    """Hold the write lock over an empty log. Then the file is all there is, and nobody else can write to it."""
    deadline = time.monotonic() + patience
    while not _lock_empty_log(database, path):
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(PAUSE_SECONDS)
    with database:
        yield


def _lock_empty_log(database: sqlite3.Connection, path: Path) -> bool:
    _pragma(database, "wal_checkpoint(PASSIVE)")  # most of the work, and it takes no lock
    if _pragma(database, "wal_checkpoint(TRUNCATE)"):
        return False
    try:
        database.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError as error:
        if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise
        return False
    if Path(f"{path}-wal").stat().st_size:  # a writer slipped in
        database.rollback()
    return database.in_transaction


def _leftovers(file: int, size: int, pages: Iterable[int]) -> Iterator[tuple[int, int, int]]:
    """Each page that has bytes between its cell pointers and its cells, with the bounds of that space."""
    for number in pages:
        page = os.pread(file, size, number * size)
        header = page[100:112] if number == 0 else page[:12]
        if header and header[0] in HEADER_BYTES:
            cells, end = int.from_bytes(header[3:5]), int.from_bytes(header[5:7]) or 65536
            start = (100 if number == 0 else 0) + HEADER_BYTES[header[0]] + 2 * cells
            if start < end and page[start:end] != bytes(end - start):
                yield number, start, end


def _pragma(database: sqlite3.Connection, name: str) -> int:
    return int(database.execute(f"PRAGMA {name}").fetchall()[0][0])


if __name__ == "__main__":
    try:
        sweep(Path(sys.argv[1]).resolve(), float(sys.argv[2]))
    except TimeoutError:
        sys.exit("A backup, or another long reader, still needs them.")
