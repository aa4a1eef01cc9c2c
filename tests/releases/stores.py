"""The small stores that each format has left, in SQLite or in PostgreSQL."""

import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import MetaData, create_engine, func, make_url, select, text

from webmine.store.fulltext.postgresql import PostgresTerms
from webmine.store.fulltext.sqlite import SqliteTerms
from webmine.store.migrate import upgrade

RELEASED = Path(__file__).parents[1] / "store" / "released"


def restore(name, folder, url=None, changed_by=""):
    """Unpack a store into the folder, run the SQL `changed_by`, and copy it to `url` in its own format."""
    folder.mkdir(exist_ok=True)
    file = folder / "webmine.db"
    file.write_bytes(lzma.decompress((RELEASED / f"{name}.db.xz").read_bytes()))
    with closing(sqlite3.connect(file)) as database:
        database.executescript(changed_by)
    if url:
        source = create_engine(f"sqlite:///{file}")
        target = create_engine(make_url(url).set(drivername="postgresql+psycopg"))
        with source.connect() as reading, target.begin() as writing:
            _copy(reading, writing)
        source.dispose()
        target.dispose()
        file.unlink()
    return file


def _copy(reading, writing):
    """The first format's index is left out, as the second empties it."""
    upgrade(writing, reading.scalar(text("SELECT version_num FROM alembic_version")))
    old, new = MetaData(), MetaData()
    for tables, connection in ((old, reading), (new, writing)):
        tables.reflect(connection, only=lambda name, _: not name.startswith(("page_terms", "alembic")))
    for table in new.sorted_tables:
        for column in table.c:
            column.type.none_as_null = column.nullable
        if rows := reading.execute(select(old.tables[table.name])).mappings().all():
            writing.execute(table.insert(), [dict(row) for row in rows])
            if "id" in table.c:
                sequence = func.pg_get_serial_sequence(table.name, "id")
                writing.execute(select(func.setval(sequence, func.max(table.c.id))))
    for collection in reading.scalars(text("SELECT DISTINCT collection FROM pages")).all():
        for by_page in SqliteTerms(reading, collection).stored(100):
            PostgresTerms(writing, collection).add(by_page)
