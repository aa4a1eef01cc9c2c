"""The small stores that each format has left, in SQLite or in PostgreSQL.

Until the current format is released, its store is made anew with: python -m tests.releases.stores
"""

import lzma
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from sqlalchemy import MetaData, create_engine, func, make_url, select, text

from tests.commands import Webmine
from tests.servers import Server, page
from tests.spiders.helpers import article, prose
from webmine.store.fulltext.postgresql import PostgresTerms
from webmine.store.fulltext.sqlite import SqliteTerms
from webmine.store.migrate import FORMAT, upgrade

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


def make_current(folder):
    """The second format's store, with a shop where a price has changed and a page has gone."""
    file, webmine = restore("0002", folder), Webmine(folder, WEBMINE_MODEL="none")
    (folder / "fields.toml").write_text('price = "meta[name=price]::attr(content)"')
    with Server({"/": article("shop", ["/jar", "/sold"]), "/sold": article("sold")}) as site:
        for price in (4, 5):
            site.routes["/jar"] = page("Jar", prose("jar"), head=f'<meta name="price" content="{price}">')
            webmine.crawl(
                "site", url=site.url, collection="shop", cluster="no", fields=folder / "fields.toml"
            )
            site.routes.pop("/sold", None)
    with closing(sqlite3.connect(file)) as database:
        database.executescript(
            "UPDATE runs SET machine = 'node', arguments = json_remove(arguments, '$.fields'); VACUUM"
        )
    (RELEASED / f"{FORMAT}.db.xz").write_bytes(lzma.compress(file.read_bytes()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        make_current(Path(temporary))
