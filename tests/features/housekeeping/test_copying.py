import pytest
from sqlalchemy import select

from tests.commands import Webmine
from tests.spiders.helpers import tree_site
from tests.stored import add_pages
from webmine.errors import InputError
from webmine.store import pages, runs
from webmine.store.database import Store
from webmine.store.maintenance import copy_store
from webmine.store.schema import metadata


def contents(store):
    with store.read() as connection:
        return {
            table.name: sorted(map(repr, connection.execute(select(table))))
            for table in metadata.sorted_tables
        }


def test_a_copy_holds_everything_and_goes_on_working(webmine, store, postgres, answer):
    site = answer(tree_site(30))
    webmine.crawl("site", url=f"{site.url}/p/0")
    [deleted] = add_pages(store, "site", {"gone": "soon deleted"}).values()
    with store.write() as connection:
        pages.delete_pages(connection, [deleted])
    url = postgres.new_database()

    assert "Copied 30 pages" in webmine.run("copy-store", url).stdout

    with Store(store.directory, url) as copy:
        assert contents(copy) == contents(store)
        assert add_pages(copy, "other", {"new": "text"})["new"] > deleted
        with pytest.raises(InputError, match="not empty"):
            copy_store(store, copy)
    moved = Webmine(store.directory, WEBMINE_DB=url)
    assert "/p/17" in moved.run("find", "article 17", "-c", "site").stdout
    assert "30 unchanged" in moved.crawl("site", url=f"{site.url}/p/0", cluster="no").stdout


def test_a_store_in_use_is_not_copied(store, postgres):
    with store.write() as connection:
        runs.start_run(connection, "site", "site", {}, None)
    with (
        Store(store.directory, postgres.new_database()) as target,
        pytest.raises(InputError, match="Stop it"),
    ):
        copy_store(store, target)


def test_a_missing_source_is_named(webmine):
    done = webmine.run("copy-store", "postgresql://127.0.0.1:1/x", check=False)
    assert done.returncode == 1
    assert "There is no store at" in done.stderr
