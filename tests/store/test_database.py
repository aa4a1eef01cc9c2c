import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine, select, text

from tests.postgres import free_port
from tests.stored import add_pages
from webmine.errors import InputError, StoreError
from webmine.pages.document import Document, Image, Link, Record, Segment
from webmine.store import pages
from webmine.store.database import Store
from webmine.store.migrate import is_current, make_current, upgrade
from webmine.store.packing import pack, unpack_segments
from webmine.store.prepared import prepare_page
from webmine.store.schema import all_tables, metadata, page_parts


def test_migrations_build_exactly_the_schema(any_store):
    all_tables()
    options = {"include_name": lambda name, *_: not (name or "").startswith("page_terms")}
    with any_store.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection, opts=options), metadata) == []


def test_a_new_sqlite_store_is_what_the_migrations_make():
    def described(build):
        with create_engine("sqlite://").begin() as connection:
            build(connection)
            assert is_current(connection)
            found = connection.execute(text("SELECT name, type, sql FROM sqlite_master WHERE sql NOT NULL"))
            assert compare_metadata(MigrationContext.configure(connection), metadata) == []
            traits = ("AUTOINCREMENT", "WITHOUT ROWID", "WHERE", "CASCADE", "SET NULL")
            return {name: (kind, *map(sql.count, traits)) for name, kind, sql in found}

    assert described(make_current) == described(upgrade)


def test_a_page_comes_back_whole(any_store):
    segments = [Segment("Naïve", False, "nav", [Link("/a", "A")], [Image("alt", "", "x.png")])]
    records = [Record("Tea 3", 0, {"name": "Tea"})]
    document = Document("nul\0 here", "T", segments=segments, records=records, fields={"bench": ["A\0"]})
    with any_store.write() as connection:
        prepared = prepare_page(document, "http://www.a.example/", body=b"\0bytes", content_type="text/html")
        [page_id] = pages.save_pages(connection, "c", [prepared]).values()
        row = pages.find_page(connection, "c", prepared.url)
        assert (row.text, row.site, row.word_count, row.fields) == (
            "nul here",
            "a.example",
            2,
            {"bench": ["A"]},
        )
        assert unpack_segments(connection.scalar(select(page_parts.c.segments))) == segments
        assert pages.load_records(connection, page_id) == records
        assert pages.load_source(connection, "c", prepared.url).body == b"\0bytes"


@pytest.mark.parametrize("text", ["Naïve", "half \ud83d a pair"])
def test_parts_are_packed_as_they_are(text):
    segments = [Segment(text, links=[Link("/a", text)])]
    assert unpack_segments(pack(segments)) == segments


def test_a_failed_transaction_leaves_nothing(any_store):
    with pytest.raises(StoreError), any_store.write() as connection:
        pages.save_pages(connection, "c", [prepare_page(Document("words"), "u")])
        connection.execute(text("SELECT * FROM no_such_table"))
    with any_store.read() as connection:
        assert pages.collection_sizes(connection) == {}


def test_choosing_a_collection(store):
    with store.read() as connection:
        with pytest.raises(InputError, match="empty"):
            pages.choose_collection(connection, None)
        add_pages(store, "law", {"u": "text"})
        assert pages.choose_collection(connection, None) == "law"
        with pytest.raises(InputError, match=r"no collection 'lwa'.*law"):
            pages.choose_collection(connection, "lwa")


def test_a_newer_format_is_refused(store):
    with store.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(StoreError, match="newer webmine"):
        Store(store.directory)


def test_a_file_that_is_no_database_is_named(tmp_path):
    (tmp_path / "webmine.db").write_text("not a database, but long enough to look at" * 10)
    with pytest.raises(StoreError, match=r"webmine\.db: file is not a database"):
        Store(tmp_path)


@pytest.mark.parametrize("scheme", ["postgresql", "mysql", "no scheme"])
def test_errors_never_show_the_password(tmp_path, scheme):
    with pytest.raises(StoreError, match="WEBMINE_DB") as raised:
        Store(tmp_path, f"{scheme}://me:hunter2@127.0.0.1:{free_port()}/db")
    assert "hunter2" not in str(raised.value)
