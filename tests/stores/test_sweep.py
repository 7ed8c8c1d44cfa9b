import random
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest
from sqlalchemy import delete

from stores import sqlite_connection, sweep
from stores.errors import Unavailable
from stores.sql import Database
from stores.tables import Customer
from tests.support.disk import files_with

SCHEMA = """
CREATE TABLE said (id TEXT PRIMARY KEY, who INT, words TEXT, trace TEXT);
CREATE INDEX by_words ON said (words);
CREATE VIRTUAL TABLE search USING fts5(words);
"""


@pytest.fixture
def database(tmp_path):
    """Rows that grow after they are written, as messages do. SQLite moves them, and leaves copies behind."""
    database, chance = Database(f"sqlite:///{tmp_path}/db"), random.Random(1)
    with closing(database.engine.raw_connection()) as connection:
        connection.executescript(SCHEMA)
        for number in range(3000):
            who = chance.randrange(300)
            words = f"{'gone' if who % 2 else 'kept'}{who:03} {'x' * chance.randrange(200)}"
            connection.execute("INSERT INTO said VALUES (?, ?, ?, '')", [number, who, words])
            grown = ["y" * chance.choice([100, 900, 1500, 9000]), max(number - chance.randrange(8), 0)]
            connection.execute("UPDATE said SET trace = ? WHERE id = ?", grown)
        connection.execute("INSERT INTO search VALUES ('zanzibar'), ('york')")
        connection.commit()
    yield database
    database.engine.dispose()


def run(database, statement):
    with closing(database.engine.raw_connection()) as connection:
        rows = connection.execute(statement).fetchall()
        connection.commit()
    return rows


def test_no_byte_is_left_and_no_other_row_changes(database, tmp_path):
    run(database, "DELETE FROM said WHERE who % 2")
    run(database, "DELETE FROM search WHERE words = 'zanzibar'")
    run(database, "PRAGMA wal_checkpoint(TRUNCATE)")
    kept = run(database, "SELECT * FROM said")
    assert files_with(tmp_path, b"gone") and files_with(tmp_path, b"anzibar")  # secure_delete is not enough

    database.scrub()
    assert run(database, "SELECT * FROM said") == kept
    assert run(database, "SELECT * FROM search('york')") == [("york",)]
    assert run(database, "PRAGMA integrity_check") == [("ok",)]
    run(database, "UPDATE said SET who = who + 2")  # writes every page from this connection's cache
    assert not files_with(tmp_path, b"gone") and not files_with(tmp_path, b"anzibar")


def test_a_full_text_index_survives_thousands_of_erasures(monkeypatch):
    monkeypatch.setattr(sweep, "time", SimpleNamespace(sleep=lambda _: None))
    database = sqlite3.connect(":memory:", isolation_level=None)
    database.executescript(SCHEMA + "INSERT INTO search VALUES ('york');")
    for _ in range(3500):
        database.executescript("INSERT INTO search VALUES ('gone'); DELETE FROM search WHERE words = 'gone'")
        sweep._merge_full_text(database, "search")
    assert database.execute("SELECT * FROM search('york OR gone')").fetchall() == [("york",)]


def test_it_gives_way_to_a_backup_and_finishes_after_it(database, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, database.snapshot() as backup:
        patch.setattr(sqlite_connection, "WAIT_SECONDS", 0.5)
        before = backup.exec_driver_sql("SELECT * FROM said").all()
        run(database, "DELETE FROM said WHERE who % 2")
        with pytest.raises(Unavailable, match="A backup"):
            database.scrub()
        assert backup.exec_driver_sql("SELECT * FROM said").all() == before
    database.scrub()
    assert not files_with(tmp_path, b"gone")


def test_a_write_that_reaches_a_full_text_index_works_straight_after_it(tmp_path):
    database = Database(f"sqlite:///{tmp_path}/db")
    database.migrate()
    database.engine.dispose()  # the next connection has not yet opened the index
    with database.staff() as session:
        session.add(Customer(name="alice", anonymous=False))
    database.scrub()
    with database.staff() as session:
        assert session.scalar(delete(Customer).returning(Customer.name)) == "alice"
    database.engine.dispose()
