"""Crawls that a release began go on where it was killed. Their stores are never made anew."""

import pytest
from sqlalchemy import select

from tests.releases.stores import restore
from tests.spiders.helpers import tree_site
from webmine.store.database import Store
from webmine.store.schema import pages

HOST, PORT = "127.0.77.1", 8471  # the address is a part of each crawl's key
SITE = f"http://{HOST}:{PORT}"


def stored_paths(webmine, collection):
    with Store(webmine.directory, webmine.environment["WEBMINE_DB"]) as store, store.read() as connection:
        urls = connection.scalars(select(pages.c.url).where(pages.c.collection == collection))
        return sorted(url.removeprefix(SITE) for url in urls)


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
@pytest.mark.parametrize("name", ["unfinished-0001", "unfinished-0002"])
def test_only_what_was_left_is_fetched(name, database, webmine, serve, request):
    url = "" if database == "sqlite" else request.getfixturevalue("postgres").new_database()
    restore(name, webmine.directory, url)
    webmine.environment["WEBMINE_DB"] = url
    site = serve(tree_site(30), HOST, PORT)
    for spider, arguments, before, numbers in [
        ("site", {"url": f"{SITE}/p/0"}, 10, range(30)),
        ("iterate", {"url": f"{SITE}/p/{{n}}", "first": 1, "last": 29}, 12, range(1, 30)),
    ]:
        read_before = stored_paths(webmine, spider)
        every_path = sorted(f"/p/{number}" for number in numbers)
        site.log.clear()

        webmine.crawl(spider, cluster="no", **arguments)

        assert len(read_before) == before
        assert stored_paths(webmine, spider) == every_path
        assert sorted([*read_before, *(path for path in site.fetched() if path in every_path)]) == every_path
