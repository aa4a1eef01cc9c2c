"""Crawls that the first release began go on where it was killed. Their store is never made anew."""

import lzma
from pathlib import Path

import pytest
from sqlalchemy import select

from tests.spiders.helpers import tree_site
from webmine.store.database import Store
from webmine.store.schema import pages

PACKED = Path(__file__).parents[1] / "store/released/unfinished-0001.db.xz"
HOST, PORT = "127.0.77.1", 8471  # the address is a part of each crawl's key
SITE = f"http://{HOST}:{PORT}"


def stored_paths(directory, collection):
    with Store(directory) as store, store.read() as connection:
        urls = connection.scalars(select(pages.c.url).where(pages.c.collection == collection))
        return sorted(url.removeprefix(SITE) for url in urls)


@pytest.mark.parametrize(
    ("spider", "arguments", "before", "numbers"),
    [
        ("site", {"url": f"{SITE}/p/0"}, 10, range(30)),
        ("iterate", {"url": f"{SITE}/p/{{n}}", "first": 1, "last": 29}, 12, range(1, 30)),
    ],
)
def test_only_what_was_left_is_fetched(spider, arguments, before, numbers, webmine, serve):
    webmine.directory.mkdir()
    (webmine.directory / "webmine.db").write_bytes(lzma.decompress(PACKED.read_bytes()))
    site = serve(tree_site(30), HOST, PORT)
    read_before = stored_paths(webmine.directory, spider)
    every_path = sorted(f"/p/{number}" for number in numbers)

    webmine.crawl(spider, cluster="no", **arguments)

    assert len(read_before) == before
    assert stored_paths(webmine.directory, spider) == every_path
    assert sorted([*read_before, *(path for path in site.fetched() if path in every_path)]) == every_path
