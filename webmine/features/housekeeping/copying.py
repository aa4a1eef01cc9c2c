"""Copy a whole SQLite store into PostgreSQL."""

from sqlalchemy import Connection, Table, func, insert, select, text

from webmine.errors import InputError
from webmine.store import runs
from webmine.store.database import Store
from webmine.store.fulltext import schema as index_schema
from webmine.store.fulltext.postgresql import PostgresTerms
from webmine.store.fulltext.sqlite import SqliteTerms
from webmine.store.schema import frontier, pages
from webmine.store.tables import all_tables

_ROWS_AT_ONCE = 100  # a row may hold megabytes
_SMALL_ROWS_AT_ONCE = 5000


def copy_store(source: Store, target: Store) -> dict[str, int]:
    """The rows copied, by table. All arrive or none; the source is only read."""
    with source.write() as connection:
        if running := runs.active_runs(connection):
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
    at_once = _SMALL_ROWS_AT_ONCE if table in (frontier, index_schema.collection_words) else _ROWS_AT_ONCE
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
