"""Work on a whole store: copying it into PostgreSQL, and giving back the space of deleted rows."""

from sqlalchemy import Connection, Table, func, insert, select, text

from webmine.errors import Hint, InputError, Message, StoreError
from webmine.store import hooks
from webmine.store.database import Store
from webmine.store.fulltext.postgresql import PostgresTerms
from webmine.store.fulltext.sqlite import SqliteTerms
from webmine.store.runs import active_runs
from webmine.store.schema import all_tables, collection_words, field_words, frontier, pages

_ROWS_AT_ONCE = 100  # a row may hold megabytes
_SMALL_ROWS_AT_ONCE = 5000
_QUICK_BYTES = 200 * 2**20  # SQLite rewrites a file of this size within seconds
_SMALL_BYTES = 20 * 2**20  # and this within a blink
_WORTHWHILE_SHARE = 0.02
_LATER = Hint(
    "New pages will use the space, or `webmine collection compact` gives it back.",
    "New pages will use the space.",
)


def copy_store(source: Store, target: Store) -> dict[str, int]:
    """The rows copied, by table. All arrive or none."""
    for prepare in hooks.store_copying:
        prepare(source)
    with source.write() as connection:
        if running := active_runs(connection):
            raise InputError(f"A {running[0].spider} crawl is writing to {source}. Stop it, then copy.")
    with source.read() as reading, target.write() as writing:
        for table in all_tables():
            if writing.scalar(select(1).select_from(table).limit(1)):
                raise InputError(f"{target} is not empty: it has {table.name}. Copy into a new database.")
        reading.exec_driver_sql("BEGIN")  # one snapshot for all tables
        copied = {table.name: _copy_table(reading, writing, table) for table in all_tables()}
        for collection in reading.scalars(select(pages.c.collection).distinct()).all():
            for by_page in SqliteTerms(reading, collection).stored(_ROWS_AT_ONCE):
                PostgresTerms(writing, collection).add(by_page)
        writing.execute(text("ANALYZE"))
    return copied


def _copy_table(reading: Connection, writing: Connection, table: Table) -> int:
    copied = 0
    at_once = _SMALL_ROWS_AT_ONCE if table in (frontier, collection_words, field_words) else _ROWS_AT_ONCE
    for rows in reading.execute(select(table)).mappings().partitions(at_once):
        writing.execute(insert(table), [dict(row) for row in rows])
        copied += len(rows)
    if (column := table.autoincrement_column) is not None:
        # SQLite remembers the ids of deleted rows too, and none may be given out again.
        used = reading.scalar(
            text("SELECT seq FROM sqlite_sequence WHERE name = :name"), {"name": table.name}
        )
        if highest := max(used or 0, reading.scalar(select(func.max(column))) or 0):
            writing.execute(
                select(func.setval(func.pg_get_serial_sequence(table.name, column.name), highest))
            )
    return copied


def free_space(store: Store, removed: int | None = None, *, always: bool = False) -> str:
    """Shrink a SQLite file, or vacuum PostgreSQL's tables. Returns why that was not done, if it matters.

    Shrinking rewrites the file and holds up its writers. So it is not done for a few `removed` pages among
    many, and a large file waits for crawls and for a real gain.
    """
    with store.write() as connection:
        is_busy = bool(active_runs(connection))
        total = connection.scalars(select(func.count()).select_from(pages)).one()
    try:
        with store.read() as connection:
            if not store.is_sqlite:
                tables = ", ".join([*(table.name for table in all_tables()), "page_terms"])
                outside_transaction = connection.execution_options(isolation_level="AUTOCOMMIT")
                outside_transaction.exec_driver_sql(f"VACUUM (SKIP_LOCKED) {tables}")
                return ""
            size, free = (
                _pragma(connection, name) * _pragma(connection, "page_size")
                for name in ("page_count", "freelist_count")
            )
            if size > _SMALL_BYTES and removed is not None and removed < total * _WORTHWHILE_SHARE:
                return ""
            if size > _QUICK_BYTES and is_busy:
                return Message("The store's file was not shrunk, as a crawl is running.", _LATER)
            if size > _QUICK_BYTES and free < size * _WORTHWHILE_SHARE and not always:
                return Message("The store's file was not shrunk, as little of it is free.", _LATER)
            connection.exec_driver_sql("VACUUM")
    except StoreError as error:
        return Message(f"The store was not shrunk. {error.cause}", _LATER)
    return "" if empty_log(store) else Message("The store's file is being read, so it shrinks later.", _LATER)


def empty_log(store: Store) -> bool:
    """SQLite's write-ahead log holds deleted rows too. False if a reader of the old state is in the way."""
    if not store.is_sqlite:
        return True
    with store.read() as connection:
        patience = _pragma(connection, "busy_timeout")
        connection.exec_driver_sql("PRAGMA busy_timeout=5000")  # writers wait while this does
        try:
            return not _pragma(connection, "wal_checkpoint(TRUNCATE)")
        finally:
            connection.exec_driver_sql(f"PRAGMA busy_timeout={patience}")


def _pragma(connection: Connection, name: str) -> int:
    return int(connection.exec_driver_sql(f"PRAGMA {name}").scalar_one())
