"""Giving back the space that deleted rows held."""

from sqlalchemy import Connection

from webmine.errors import StoreError
from webmine.store.database import Store, is_sqlite
from webmine.store.runs import active_runs
from webmine.store.tables import all_tables

_QUICK_BYTES = 200 * 2**20  # SQLite rewrites a file of this size within seconds
_WORTHWHILE_SHARE = 0.02
_LATER = "New pages will use the space, or `webmine collection compact` gives it back."


def free_space(store: Store, *, always: bool = False) -> str:
    """Shrink a SQLite file, or vacuum PostgreSQL's tables. Returns why that was not done, if it was not.

    Shrinking rewrites the file and holds up its writers, so a large one waits for crawls and for a real gain.
    """
    with store.write() as connection:
        is_busy = bool(active_runs(connection))
    try:
        with store.read() as connection:
            if not is_sqlite(connection):
                tables = ", ".join([*(table.name for table in all_tables()), "page_terms"])
                outside_transaction = connection.execution_options(isolation_level="AUTOCOMMIT")
                outside_transaction.exec_driver_sql(f"VACUUM (SKIP_LOCKED) {tables}")
                return ""
            size, free = (_pragma(connection, name) for name in ("page_count", "freelist_count"))
            if size * _pragma(connection, "page_size") > _QUICK_BYTES:
                if is_busy:
                    return f"The store's file was not shrunk, as a crawl is running. {_LATER}"
                if free < size * _WORTHWHILE_SHARE and not always:
                    return f"The store's file was not shrunk, as little of it is free. {_LATER}"
            connection.exec_driver_sql("VACUUM")
            return (
                ""
                if _empty_log(connection)
                else f"The store's file is being read, so it shrinks later. {_LATER}"
            )
    except StoreError as error:
        return f"The store was not shrunk. {error} {_LATER}"


def empty_log(store: Store) -> None:
    """SQLite's write-ahead log holds deleted rows too."""
    with store.read() as connection:
        if is_sqlite(connection):
            _empty_log(connection)


def _empty_log(connection: Connection) -> bool:
    """Move the write-ahead log into the file. False if a reader of the old state is in the way."""
    patience = _pragma(connection, "busy_timeout")
    connection.exec_driver_sql("PRAGMA busy_timeout=5000")  # writers wait while this does
    try:
        return not _pragma(connection, "wal_checkpoint(TRUNCATE)")
    finally:
        connection.exec_driver_sql(f"PRAGMA busy_timeout={patience}")


def _pragma(connection: Connection, name: str) -> int:
    return int(connection.exec_driver_sql(f"PRAGMA {name}").scalar_one())
