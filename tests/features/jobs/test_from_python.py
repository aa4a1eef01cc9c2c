"""api.crawl, which starts a real process each time."""

import asyncio
import os
import signal
from itertools import count

import pytest

from tests.commands import NO_DELAY
from tests.spiders.helpers import article
from webmine import api
from webmine.settings import ITEM_PIPELINES
from webmine.store.runs import list_runs

QUICK = NO_DELAY | {"WEBMINE_WORKERS": 1}


class Retitling:
    def process_item(self, item):
        item.title = "Retitled"
        return item


def test_it_is_interrupted_and_goes_on_in_a_running_event_loop(store, serve, capfd):
    asked = count()

    def numbered(request):
        if next(asked) == 2:
            os.kill(os.getpid(), signal.SIGINT)
        return article(request.target)

    site = serve({"/": article("front", [f"/p?{n}" for n in range(12)]), "/p": numbered})

    def crawl(**settings):
        return api.crawl(
            store, "site", QUICK | settings, url=[site.url], collection="c", cluster=False, k=None
        )

    async def in_a_notebook():
        return crawl(ITEM_PIPELINES=ITEM_PIPELINES | {Retitling: 350})

    with pytest.raises(KeyboardInterrupt):
        crawl(DOWNLOAD_DELAY=0.2)
    with store.read() as connection:
        [first] = list_runs(connection)
    done = asyncio.run(in_a_notebook())

    assert (first["status"], done.status, done.collection, done.error) == ("stopped", "finished", "c", None)
    assert first["counts"]["ok"] + done.counts["ok"] == 13 and site.fetched().count("/") == 1
    assert "Retitled" in set(api.read_table(store, "c", "pages")["title"])
    printed = capfd.readouterr()
    assert printed.out == "" and "Outcome" in printed.err


def test_a_failed_crawl_says_so_without_its_key(store, serve):
    done = api.crawl(store, "site", QUICK, url=serve({}).url + "/?api_key=sesame")
    assert (done.status, done.collection, done.counts) == ("failed", "site", {"HTTP 404": 1})
    assert "No page could be read" in done.error and "sesame" not in done.error


@pytest.mark.slow
def test_a_wrong_file_is_an_input_error(store, tmp_path):
    (tmp_path / "urls.txt").write_text("No address.")
    with pytest.raises(api.InputError, match="lists no address"):
        api.crawl(store, "site", urls=tmp_path / "urls.txt")


@pytest.mark.parametrize(
    ("spider", "arguments", "message"),
    [
        ("sight", {}, "spider must be one of"),
        ("site", {}, "url is missing"),
        ("site", {"url": "http://a.test/", "max_page": 3}, "Did you mean max_pages"),
        ("site", {"url": "http://a.test/", "depth": -1}, "depth must be"),
        ("search", {"keyword": ["bees", "wasps"]}, "keyword must be text"),
        ("search", {"keyword": "bees", "settings": {"WEBMINE_DIR": "other"}}, "the store says where"),
        ("search", {"keyword": "bees", "settings": {"A": lambda: 1}}, "cannot be sent"),
    ],
)
def test_a_wrong_argument_is_refused_before_anything_is_stored(store, spider, arguments, message):
    with pytest.raises(api.InputError, match=message):
        api.crawl(store, spider, **arguments)
    assert api.list_collections(store) == []
