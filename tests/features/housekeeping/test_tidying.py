import json
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import Column, MetaData, Table, Text, select

from tests.releases.stores import restore
from tests.stored import add_pages
from webmine import api
from webmine.features.housekeeping.files import report_path, scans_folder
from webmine.features.housekeeping.queries import owned_tables
from webmine.features.housekeeping.removing import Removed, list_removed
from webmine.store import runs
from webmine.store.database import Collection
from webmine.store.frontier import crawls, queue
from webmine.store.schema import all_tables, metadata

pytestmark = pytest.mark.slow
# A table belongs here only if it holds nothing of any one collection.
SHARED_TABLES = {
    "hosts",
    "timetable_marks",
    "webhook_calls",
    "profiles",
    "report_copies",
    "unfinished_tidyings",
}
BEES = "Bees make honey from nectar, and the queen lays eggs in the wax cells of the hive."
ZORBS = "Zorbling is rolling downhill inside a plastic quuxball, harnessed and screaming."


def fill(store, collection="notes"):
    """Pages on two subjects, each at its own site, with a set, categories and a report."""
    texts = {f"https://bees.test/{n}": f"{BEES} Swarm {n}. " * 3 for n in range(6)}
    texts |= {f"https://www.zorb.test/{n}": f"{ZORBS} Slope {n}. " * 3 for n in range(5)}
    add_pages(store, collection, texts | {"https://blog.zorb.test/": f"{ZORBS} " * 4})
    api.save_set(store, collection, "all", api.Criteria())
    api.cluster_collection(store, collection, api.Recipe(k=2))
    api.write_report(store, collection)


def contents(store):
    """Every table that the database really has, whether or not the code knows it."""
    real = MetaData()
    with store.read() as connection:
        real.reflect(connection)
        return {
            name: sorted(map(repr, connection.execute(select(table)))) for name, table in real.tables.items()
        }


def urls(store, collection="notes", **criteria):
    return {match.url for match in api.find(store, collection, api.Criteria(**criteria), limit=99).matches}


def files_holding(store, word):
    files = (path for path in store.directory.rglob("*") if path.is_file())
    return [path.name for path in files if word in path.read_bytes().lower()]


def test_every_table_leads_to_a_collection_or_is_known_to_be_shared(any_store):
    real = {name for name in contents(any_store) if not name.startswith(("page_terms", "alembic"))}
    assert real == {table.name for table in all_tables()}, "Define a table in a feature's schema.py."
    unreached = {table.name for table in all_tables() if table not in owned_tables()}
    assert unreached == SHARED_TABLES, "Give it a `collection` column, or a foreign key that cannot be null."


def test_removing_finds_every_table_that_names_a_page_by_its_address():
    for table in all_tables():
        if any(name.endswith("url") for name in table.c.keys()):  # noqa: SIM118
            assert "url" in table.c or "page_id" in table.c, f"Call the page's address in {table.name} `url`."


def test_the_aliases_of_a_page_are_removed_and_allowed_with_it(store):
    url, alias = "https://a.test/1", "https://a.test/1?s=0f3a"
    add_pages(store, "notes", dict.fromkeys([url, "https://a.test/2"], BEES))
    with store.write() as connection:
        run_id = runs.start_run(connection, "site", "notes", {}, None)
        crawl = crawls.join(connection, crawls.CrawlIdentity("notes", "site", "", ""), run_id)
        queue.add(connection, crawl.id, [queue.NewTask(alias)])
        queue.acknowledge(connection, crawl.round, {1: {"outcome": "alias", "detail": f"of {url}"}})
        runs.update_run(connection, run_id, runs.Status.FINISHED)

    api.remove_pages(store, "notes", [url])
    with store.read() as connection:
        assert alias in Removed(connection, "notes")
    api.allow_again(store, "notes", [url])
    with store.read() as connection:
        assert alias not in Removed(connection, "notes")


def test_deleting_leaves_the_store_as_it_was_before(any_store):
    fill(any_store, "kept")
    before = contents(any_store)
    fill(any_store)
    add_pages(any_store, "notes", {"https://a.test/": "Xylophonic secrets"})
    api.remove_pages(any_store, "notes", ["https://bees.test/0"])
    scans_folder(Collection(any_store, "notes")).mkdir(parents=True)

    assert api.delete_collection(any_store, "notes").pages == 12

    assert contents(any_store) == before
    assert files_holding(any_store, b"xylophon") == []
    assert (
        not report_path(Collection(any_store, "notes")).exists()
        and not scans_folder(Collection(any_store, "notes")).exists()
    )
    assert report_path(Collection(any_store, "kept")).exists()


def test_a_crawled_store_of_the_first_release_is_emptied_whole_and_shrinks(tmp_path):
    file = restore("0001", tmp_path)
    with api.Store(tmp_path) as store:
        with closing(sqlite3.connect(file)) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        size = file.stat().st_size
        for collection in api.list_collections(store):
            api.delete_collection(store, collection.name)
        assert {name for name, rows in contents(store).items() if rows} <= {*SHARED_TABLES, "alembic_version"}
        assert file.stat().st_size < size and file.with_suffix(".db-wal").stat().st_size == 0


def test_all_follows_a_new_name(any_store):
    fill(any_store)
    api.remove_pages(any_store, "notes", ["bees.test/0/"])
    before = api.read_table(any_store, "notes", "pages")

    api.rename_collection(any_store, "notes", "Bees & 'more'")

    assert api.read_table(any_store, "Bees & 'more'", "pages", "all").equals(before)
    assert len(urls(any_store, "Bees & 'more'", query="hon*")) == 5
    assert "'notes'" not in json.dumps(contents(any_store))
    assert [path.name for path in (any_store.directory / "reports").iterdir()] == [
        report_path(Collection(any_store, "Bees & 'more'")).name
    ]


def test_a_removed_site_leaves_no_word_behind(any_store):
    fill(any_store)
    api.rename_category(any_store, "notes", api.read_table(any_store, "notes", "pages").category[0], "Hives")

    assert api.remove_pages(any_store, "notes", site="https://www.Zorb.test/").pages == 6

    assert urls(any_store, page_set="all") == {f"https://bees.test/{n}" for n in range(6)}
    assert [(one.name, one.size) for one in api.load_taxonomy(any_store, "notes").categories] == [
        ("Hives", 6)
    ]
    assert "quux" not in json.dumps(contents(any_store)) and files_holding(any_store, b"quux") == []
    assert "Hives" in report_path(Collection(any_store, "notes")).read_text()
    assert len(urls(any_store, query="hon*")) == 6
    api.undo(any_store, "notes")
    with any_store.read() as connection:
        removed = Removed(connection, "notes")
    assert "http://a.zorb.test:81/new" in removed and "https://notzorb.test/" not in removed


def test_a_copy_takes_the_place_of_its_removed_original(store, tmp_path):
    (tmp_path / "notes").mkdir()
    files = [tmp_path / "notes" / f"{name}.txt" for name in "abc"]
    for file in files:
        file.write_text(BEES)
    api.import_paths(store, "notes", files)

    api.remove_pages(store, "notes", [str(files[0])])

    assert list(api.read_table(store, "notes", "pages").duplicate_of.fillna("")) == ["", files[1].as_uri()]
    assert "are back: 1" in api.import_paths(store, "notes", files).notes[0]
    assert list_removed(Collection(store, "notes")) == []


def test_a_collection_without_pages_can_still_be_deleted(store):
    fill(store)
    api.remove_pages(store, "notes", site="test")
    assert [(one.name, one.pages) for one in api.list_collections(store)] == [("notes", 0)]
    api.delete_collection(store, "notes")
    assert api.list_collections(store) == []


@pytest.mark.parametrize(
    ("call", "arguments", "cause"),
    [
        (api.delete_collection, ["note"], "no collection 'note'. The store has: notes, other"),
        (api.rename_collection, ["notes", "other"], "'other' already"),
        (api.rename_collection, ["notes", " "], "1 to 100"),
        (api.remove_pages, ["notes"], "Name the pages"),
        (api.remove_pages, ["notes", ["https://a.test/1", "https://a.test/9"]], "no page https://a.test/9"),
        (api.remove_pages, ["notes", ["1"]], "no page 1"),
        (api.remove_pages, ["notes", ["a.test"]], "use --site"),
        (api.remove_pages, ["notes", ["a.test/2"]], "could be"),
        (lambda *given: api.remove_pages(*given, site="a.test/1"), ["notes"], "a part of a site"),
        (lambda *given: api.remove_pages(*given, site="b.test"), ["notes"], "nothing from the site"),
        (api.allow_again, ["notes", ["https://a.test/1"]], "not among the removed"),
    ],
)
def test_a_mistake_changes_nothing(store, call, arguments, cause):
    add_pages(
        store, "notes", dict.fromkeys(["https://a.test/1", "https://a.test/2", "http://a.test/2"], BEES)
    )
    add_pages(store, "other", {"https://a.test/1": BEES})
    before = contents(store)
    with pytest.raises(api.InputError, match=cause):
        call(store, *arguments)
    assert contents(store) == before


def test_nothing_is_tidied_while_a_crawl_writes_there(any_store):
    for name in ("notes", "other"):
        add_pages(any_store, name, {"https://a.test/": BEES})
    with any_store.write() as connection:
        run_id = runs.start_run(connection, "site", "notes", {"collection": "notes"}, None)
    for call, *arguments in [
        (api.delete_collection,),
        (api.rename_collection, "new"),
        (api.remove_pages, ["https://a.test/"]),
    ]:
        with pytest.raises(api.InputError, match="site crawl is writing to 'notes'"):
            call(any_store, "notes", *arguments)
    assert [one.is_crawling for one in api.list_collections(any_store)] == [True, False]
    assert api.delete_collection(any_store, "other").notes == []

    with any_store.write() as connection:
        runs.update_run(connection, run_id, runs.Status.STOPPED)
    assert "collection=new" in api.rename_collection(any_store, "notes", "new").notes[0]
    assert api.read_table(any_store, "new", "runs").arguments[0] == {"collection": "new"}


@pytest.fixture
def stars(store):
    """The table of a feature of which housekeeping knows nothing."""
    table = Table("stars", metadata, Column("collection", Text), Column("url", Text))
    all_tables.cache_clear()
    with store.write() as connection:
        table.create(connection)
    yield table
    metadata.remove(table)
    all_tables.cache_clear()


def test_the_table_of_a_new_feature_is_tidied(store, stars):
    addresses = ["https://a.test/1", "https://a.test/2"]
    add_pages(store, "notes", dict.fromkeys(addresses, BEES))
    with store.write() as connection:
        connection.execute(stars.insert(), [{"collection": "notes", "url": url} for url in addresses])

    api.remove_pages(store, "notes", addresses[:1])
    api.rename_collection(store, "notes", "new")
    assert contents(store)["stars"] == [repr(("new", addresses[1]))]
    api.delete_collection(store, "new")
    assert contents(store)["stars"] == []
