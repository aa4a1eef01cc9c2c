"""Opening the store, and the few things that SQLite and PostgreSQL say differently."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

from sqlalchemy import (
    URL,
    ColumnElement,
    Connection,
    Double,
    Engine,
    Table,
    create_engine,
    event,
    literal_column,
    make_url,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError

from webmine.errors import Hint, StoreError
from webmine.store.migrate import is_current, make_current

DEFAULT_DIRECTORY = "webmine-data"
SQLITE_FILE = "webmine.db"
_SQLITE_WAIT_SECONDS = 120
_LEAST_SQLITE = (3, 35)  # for RETURNING


class StoreUnavailable(StoreError):
    """The server is away or gave up on the transaction. The same work may succeed later."""


class Store:
    """A database and the folder for its reports. Opening creates or upgrades the database.

    `directory` defaults to WEBMINE_DIR, else ./webmine-data; `url` to WEBMINE_DB, else a SQLite
    file in the directory.
    """

    def __init__(self, directory: str | Path | None = None, url: str | None = None) -> None:
        self.directory = choose_directory(directory)
        self.url = _parse_url(url or os.environ.get("WEBMINE_DB"), self.directory)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self._engine = _create_engine(self.url)
        with self.read() as connection:
            current = is_current(connection)
        if not current:
            with self.write() as connection:
                make_current(connection)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A connection that never waits for a writer."""
        with self._explained(), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction, committed when the block ends well. Keep it short: SQLite has one writer."""
        with self._explained(), self._engine.begin() as connection:
            if is_sqlite(connection):
                # Taking the lock first makes a second writer wait instead of fail halfway.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def as_environment(self) -> dict[str, str]:
        """The variables by which another process opens this store, from any folder."""
        url = self.url.set(database=os.path.abspath(str(self.url.database))) if self.is_sqlite else self.url
        return {"WEBMINE_DIR": str(self.directory), "WEBMINE_DB": url.render_as_string(hide_password=False)}

    def close(self) -> None:
        self._engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __str__(self) -> str:
        if self.is_sqlite:
            return str(self.url.database)
        return self.url.set(drivername="postgresql", query={}).render_as_string(hide_password=True)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            cause = str(error.orig).partition("\n")[0]
            if self.is_sqlite:
                hint = "Check the free space and the permissions."
                raise StoreError(f"Cannot use the store {self}: {cause}.", hint) from error
            passing = isinstance(error, OperationalError) or error.connection_invalidated
            raise (StoreUnavailable if passing else StoreError)(
                f"Cannot use the store {self}: {cause}.",
                Hint("Check WEBMINE_DB and the server.", "Try again in a while."),
            ) from error


@dataclass(frozen=True)
class Collection:
    """The pages that a store keeps under one name, and all that is made of them."""

    store: Store
    name: str

    def read(self) -> AbstractContextManager[Connection]:
        return self.store.read()

    def write(self) -> AbstractContextManager[Connection]:
        return self.store.write()


def choose_directory(given: str | Path | None = None) -> Path:
    return Path(given or os.environ.get("WEBMINE_DIR") or DEFAULT_DIRECTORY).expanduser().absolute()


def is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"


def upsert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that has on_conflict_do_update and on_conflict_do_nothing."""
    return sqlite.insert(table) if is_sqlite(connection) else postgresql.insert(table)


def replace_into(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that overwrites the row with the same primary key."""
    return _replacing(table, is_sqlite(connection))


@cache  # building `excluded` costs more than running the statement
def _replacing(table: Table, for_sqlite: bool) -> sqlite.Insert | postgresql.Insert:
    insert = sqlite.insert(table) if for_sqlite else postgresql.insert(table)
    others = {column.name: insert.excluded[column.name] for column in table.c if not column.primary_key}
    return insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=others)


def now(connection: Connection) -> ColumnElement[float]:
    """The database's clock, in seconds since 1970."""
    if is_sqlite(connection):
        return literal_column("((julianday('now') - 2440587.5) * 86400.0)", Double)
    return literal_column("date_part('epoch', statement_timestamp())", Double)


def _parse_url(text: str | None, directory: Path) -> URL:
    if not text:
        return URL.create("sqlite", database=str(directory / SQLITE_FILE))
    advice = "WEBMINE_DB must be sqlite:///FILE or postgresql://USER:PASSWORD@HOST/DATABASE."
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise StoreError(advice) from None  # the text may hold a password
    if url.get_backend_name() in ("postgresql", "postgres"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database and url.database != ":memory:":
        return url
    raise StoreError(advice)


def _create_engine(url: URL) -> Engine:
    if url.get_backend_name() != "sqlite":
        try:
            return create_engine(
                url, hide_parameters=True, pool_pre_ping=True, connect_args={"connect_timeout": 10}
            )
        except ImportError as error:
            raise StoreError("PostgreSQL needs a driver: pip install 'psycopg[binary]'.") from error
    if sqlite3.sqlite_version_info < _LEAST_SQLITE:
        raise StoreError(
            f"This Python has SQLite {'.'.join(map(str, sqlite3.sqlite_version_info))}, and the store needs "
            "3.35 or later. Install a newer Python, or set WEBMINE_DB to a PostgreSQL database."
        )
    folder = Path(str(url.database)).parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StoreError(f"Cannot create {folder}: {error.strerror}. Set WEBMINE_DIR elsewhere.") from error
    engine = create_engine(url, hide_parameters=True, connect_args={"timeout": _SQLITE_WAIT_SECONDS})
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _record: Any) -> None:
    connection.isolation_level = None  # Store.write() begins transactions itself
    connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA foreign_keys=ON")
    connection.execute("PRAGMA secure_delete=ON")  # a large file is not rewritten after each removal
