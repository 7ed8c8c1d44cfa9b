"""Transactions that see one customer, every customer, or none."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, Executable, bindparam, create_engine, event, make_url, select, text, update
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import NoResultFound, OperationalError
from sqlalchemy.orm import LoaderCriteriaOption, ORMExecuteState, Session, sessionmaker, with_loader_criteria

from stores import sqlite_connection
from stores.errors import DiskFull, NotFound, SetupError, Unavailable
from stores.room import check_room
from stores.sweep import sweep
from stores.tables import Customer, Personal, SharedValue, Table, now

EVERYONE = "*"
NOBODY = ""
SEE_EVERYONE = f"set_config('frontdesk.scope', '{EVERYONE}', true)"
MIGRATION_LOCK = 0x46524F4E
# What every turn runs is built once, since building a statement costs more than running it.
_TOUCH = update(Customer).where(Customer.id == bindparam("customer"))
_TOUCH = _TOUCH.values(active_at=bindparam("moment")).returning(Customer.id)
_SHARED_VALUE = select(SharedValue.value).where(SharedValue.name == bindparam("name"))


class Database:
    def __init__(self, url: str) -> None:
        address = make_url(url)
        self.is_postgres = address.get_backend_name() != "sqlite"
        self.engine = create_engine(
            address.set(drivername="postgresql+psycopg") if self.is_postgres else address,
            connect_args={"connect_timeout": 5} if self.is_postgres else sqlite_connection.OPTIONS,
            hide_parameters=True,  # errors are logged, and parameters hold customers' words
            pool_pre_ping=self.is_postgres,
            pool_size=8,
            max_overflow=24,
        )
        if not self.is_postgres:
            sqlite_connection.configure(self.engine)
        self._sessions = sessionmaker(self.engine, expire_on_commit=False)
        event.listen(self._sessions, "do_orm_execute", _narrow_to_scope)

    def customer(self, customer_id: str) -> AbstractContextManager[Session]:
        """A transaction that sees this customer's rows and nobody else's."""
        return self._transaction(customer_id)

    @contextmanager
    def locked_customer(self, customer_id: str) -> Iterator[Session]:
        """As `customer`, but one at a time, and never after that customer has been erased."""
        with self.customer(customer_id) as session:
            if session.connection().scalar(_TOUCH, {"customer": customer_id, "moment": now()}) is None:
                raise NotFound("This customer has been erased.")
            yield session

    def staff(self) -> AbstractContextManager[Session]:
        """A transaction that sees every customer."""
        return self._transaction(EVERYONE)

    def no_customer(self) -> AbstractContextManager[Session]:
        """A transaction that sees documents and jobs, but no customer."""
        return self._transaction(NOBODY)

    @contextmanager
    def _transaction(self, scope: str) -> Iterator[Session]:
        try:
            with self._sessions(info={"scope": scope}) as session, session.begin():
                if self.is_postgres and scope:
                    session.execute(
                        text("SELECT set_config('frontdesk.scope', :scope, true)"), {"scope": scope}
                    )
                yield session
        except NoResultFound as error:  # a row that was there a moment ago, as before an erasure
            raise NotFound("It has been deleted meanwhile.") from error
        except OperationalError as error:
            if getattr(error.orig, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
                raise DiskFull from error
            raise

    def glance(self, statement: Executable, **parameters: object) -> Sequence[Any]:
        """For what every turn reads of a table that is no customer's. It costs a quarter of a transaction."""
        with self.engine.connect() as connection:
            return connection.execute(statement, parameters).all()

    def shared_value(self, name: str) -> str | None:
        return next((row.value for row in self.glance(_SHARED_VALUE, name=name)), None)

    def insert(self, table: type[Table]) -> postgresql.Insert | sqlite.Insert:
        """An INSERT that can say what to do on a conflict."""
        return postgresql.insert(table) if self.is_postgres else sqlite.insert(table)

    def migrate(self) -> None:
        with self.schema_lock() as connection:
            upgrade(connection, "head")

    @contextmanager
    def schema_lock(self) -> Iterator[Connection]:
        """A transaction that may change the schema. Replicas that start together take turns."""
        with self.engine.begin() as connection:
            lock = f"SELECT pg_advisory_xact_lock({MIGRATION_LOCK}), {SEE_EVERYONE}"
            connection.exec_driver_sql(lock if self.is_postgres else "BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Everything as it stood at one moment, while writers go on."""
        with self.engine.begin() as connection:
            if self.is_postgres:
                connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            connection.exec_driver_sql(f"SELECT {SEE_EVERYONE}" if self.is_postgres else "BEGIN")
            yield connection

    def bypasses_row_security(self) -> bool:
        role = text("SELECT rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = current_user")
        with self.no_customer() as session:
            return self.is_postgres and bool(session.scalar(role))

    def scrub(self) -> None:
        """Leave no byte of a deleted row in SQLite's files. PostgreSQL vacuums itself."""
        if not self.is_postgres:
            try:
                sweep(str(self.engine.url.database), sqlite_connection.WAIT_SECONDS)
            except (TimeoutError, sqlite3.OperationalError) as error:
                cause = str(error).capitalize() or "A backup, or another long reader, still needs them"
                raise Unavailable(f"Deleted bytes are not yet cleared from the database. {cause}.") from error

    def check_room(self, size: int = 0) -> None:
        """Before something large is stored. A PostgreSQL server has its own disk."""
        if not self.is_postgres:
            check_room(Path(str(self.engine.url.database)).parent, size)

    def ping(self) -> None:
        with self.no_customer() as session:
            session.execute(text("SELECT 1"))


def upgrade(connection: Connection, revision: str) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")))
    try:
        command.upgrade(config, revision)
    except CommandError as error:
        raise SetupError(f"A newer Frontdesk wrote this data; upgrade to it. ({error})") from error


def _narrow_to_scope(state: ORMExecuteState) -> None:
    """What row-level security does on PostgreSQL, so that SQLite is scoped as well."""
    scope = state.session.info["scope"]
    if scope != EVERYONE and (state.is_select or state.is_update or state.is_delete):
        state.statement = state.statement.options(*_only_rows_of(scope))


@lru_cache(maxsize=1024)
def _only_rows_of(scope: str) -> tuple[LoaderCriteriaOption, ...]:
    return (
        with_loader_criteria(Personal, lambda row: row.customer_id == scope, include_aliases=True),
        with_loader_criteria(Customer, lambda row: row.id == scope, include_aliases=True),
    )
