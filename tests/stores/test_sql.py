import sqlite3
from concurrent.futures import ThreadPoolExecutor
from threading import Timer

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import delete, select, text
from sqlalchemy.exc import ProgrammingError

from stores.errors import SetupError
from stores.sql import Database
from stores.tables import Conversation, Customer, Message, Personal, Table
from tests.support.postgres import new_database


@pytest.fixture(params=["sqlite", "postgres"])
def url(request, tmp_path):
    return (
        f"sqlite:///{tmp_path}/db"
        if request.param == "sqlite"
        else new_database(request.getfixturevalue("postgres"))
    )


def two_customers(url):
    database = Database(url)
    database.migrate()
    with database.staff() as session:
        for name in "ab":
            session.add(Customer(id=name, name=name, anonymous=False))
            session.flush()
            session.add(Conversation(id=f"of-{name}", customer_id=name))
    return database


def test_the_migrations_build_the_tables_that_the_code_expects(url):
    def is_no_text_index(name, *_):
        return not str(name).startswith(("digest_search", "lexemes"))

    with two_customers(url).engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"include_name": is_no_text_index})
        assert compare_metadata(context, Table.metadata) == []


def test_replicas_can_migrate_at_once(url):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: Database(url).migrate(), range(4)))
    with Database(url).no_customer() as session:
        assert session.scalar(text("SELECT count(*) FROM alembic_version")) == 1


def test_a_new_sqlite_file_waits_for_whoever_opened_it_first(tmp_path):
    first = sqlite3.connect(tmp_path / "new.db", check_same_thread=False)
    first.execute("BEGIN IMMEDIATE")
    Timer(0.5, first.close).start()
    with Database(f"sqlite:///{tmp_path}/new.db").no_customer() as session:
        assert session.scalar(text("PRAGMA journal_mode")) == "wal"


def test_a_database_from_a_later_version_is_refused(url):
    database = two_customers(url)
    with database.no_customer() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(SetupError, match="newer Frontdesk"):
        database.migrate()


def test_a_query_with_no_filter_sees_one_customer(url):
    database = two_customers(url)
    for name in "aba":
        with database.customer(name) as session:
            assert session.scalars(select(Conversation.id)).all() == [f"of-{name}"]
            assert session.scalars(select(Customer.name)).all() == [name]
    with database.no_customer() as session:
        assert session.scalars(select(Conversation)).all() == []
    with database.customer("a") as session:
        session.execute(delete(Conversation))
    with database.staff() as session:
        assert session.scalars(select(Conversation.id)).all() == ["of-b"]


def test_postgres_itself_enforces_the_scope(postgres):
    database = two_customers(new_database(postgres))
    assert not database.bypasses_row_security()
    assert Database(postgres).bypasses_row_security()
    with database.customer("a") as session:
        assert session.scalars(text("SELECT id FROM conversations")).all() == ["of-a"]
    with database.no_customer() as session:  # the same pooled connection
        assert session.scalars(text("SELECT id FROM conversations")).all() == []
        forced = set(
            session.scalars(text("SELECT relname FROM pg_class WHERE relforcerowsecurity AND relrowsecurity"))
        )
    assert forced == {"customers"} | {table.__tablename__ for table in Personal.__subclasses__()}
    with pytest.raises(ProgrammingError, match="row-level security"), database.customer("a") as session:
        session.add(Message(customer_id="b", conversation_id="of-b", position=1, role="user", content="x"))
