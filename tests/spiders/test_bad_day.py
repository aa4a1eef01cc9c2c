"""A site that answers every address with one notice must not cost a stored page."""

import threading
import uuid
from collections import Counter

import pytest
from sqlalchemy import func, select

from tests.commands import NO_DELAY, Webmine
from tests.servers import Server, page, redirect
from tests.spiders.helpers import article, outcomes, prose, searx, stored, wait_until
from webmine import api
from webmine.crawling.workers.page_work import read_fetched
from webmine.features.categories.schema import categories, filings
from webmine.features.reading_lists.queries import latest_search_ids
from webmine.pages.sources import ReadingOptions
from webmine.store.prepared import pack_page, unpack_page
from webmine.store.schema import held_changes, results, sources

NOINDEX = '<meta name="robots" content="noindex">'
QUICK = {"WEBMINE_WORKERS": 1}


def notice(head=""):
    return page(
        "メンテナンス", f"ただいまメンテナンス中です。しばらくお待ちください。 ID: {uuid.uuid4()}", head=head
    )


class Site:
    """The pages /p/1 to /p/size. While `instead` is set, it answers for each number."""

    def __init__(self, size):
        self.size, self.instead = size, None

    def __call__(self, asked):
        number = asked.path.removeprefix("/p/")
        if asked.path == "/sorry":
            return notice()
        if number.isdigit() and self.instead:
            return self.instead(int(number))
        return self.usual(int(number)) if number.isdigit() else None

    def usual(self, number, edition=""):
        links = [f"/p/{other}" for other in range(1, self.size + 1)]
        return article(f"{edition}{number}", links) if 1 <= number <= self.size else None


def rows(store, *tables):
    with store.read() as connection:
        return [sorted(map(repr, connection.execute(select(table)))) for table in tables]


def count_held(store):
    with store.read() as connection:
        return connection.scalar(select(func.count()).select_from(held_changes))


def standing_lists(store):
    with store.read() as connection:
        return connection.execute(
            select(results).where(results.c.search_id.in_(latest_search_ids("search")))
        ).all()


def assert_is_refused(done, count):
    assert done.returncode == 1, done.stdout + done.stderr
    assert f"{count} different pages" in done.stderr
    assert "what was stored is kept" in done.stderr


def test_a_site_keeps_its_pages_and_categories_and_recovers(webmine, serve, store):
    site = Site(30)
    server = serve(site)
    start = {"url": f"{server.url}/p/1"}
    webmine.crawl("site", QUICK, k=3, **start)
    api.rename_category(store, "site", 1, "Mine")
    pages_before, rest_before = stored(store, server), rows(store, sources, categories, filings)

    site.instead = lambda n: [notice(), notice(NOINDEX), redirect("/sorry")][n % 3]
    assert_is_refused(webmine.crawl("site", QUICK, check=False, k=3, **start), 30)
    assert stored(store, server) == pages_before
    assert rows(store, sources, categories, filings) == rest_before
    assert Counter(outcomes(store, server).values()) == {"site notice": 30}

    # Killed after two notices, too few to show the pattern.
    is_back = threading.Event()
    site.instead = lambda n: notice() if n <= 2 else is_back.wait() and None
    crawl = webmine.start_crawl("site", QUICK, cluster="no", **start)
    wait_until(lambda: count_held(store) == 2)
    crawl.kill()
    crawl.communicate()
    is_back.set()
    assert stored(store, server) == pages_before

    # Back, with every page rewritten but one, which is withdrawn.
    site.instead = lambda n: notice(NOINDEX) if n == 30 else site.usual(n, "new")
    done = webmine.crawl("site", QUICK, cluster="no", **start)
    after = stored(store, server)
    assert {path: (row.id, row.text) for path, row in after.items()} == {
        f"/p/{n}": (pages_before[f"/p/{n}"].id, prose(f"new{n}")) for n in range(1, 30)
    }
    assert "0 new, 29 changed, 0 unchanged, 1 gone" in done.stdout + done.stderr
    assert count_held(store) == 0


@pytest.mark.parametrize("any_store", ["postgresql"], indirect=True)  # the other tests use SQLite
def test_a_search_keeps_its_pages_and_lists(any_store):
    store, site = any_store, Site(6)
    webmine = Webmine(store.directory, WEBMINE_DB=store.url.render_as_string(hide_password=False))
    with Server(site) as server:
        found = searx(lambda keyword: [f"{server.url}/p/{n}" for n in range(1, site.size + 1)])
        with Server({"/search": found}) as engine:
            search = {"keyword": "article", "engine_url": engine.url, "cluster": "no"}
            webmine.crawl("search", QUICK, **search)
            before, listed = stored(store, server), standing_lists(store)

            site.size, site.instead = 7, lambda n: notice()
            assert_is_refused(webmine.crawl("search", QUICK, check=False, **search), 6)
            assert stored(store, server) == before
            assert standing_lists(store) == listed

            site.instead = lambda n: site.usual(n, "new")
            webmine.crawl("search", QUICK, **search)
    assert stored(store, server)["/p/1"].text == prose("new1")
    with store.read() as connection:
        assert Counter(connection.scalars(select(results.c.outcome))) == {"ok": 13, "site notice": 7}


def test_an_archive_that_is_down_is_not_taken_for_one_without_news(webmine, serve, store):
    site = Site(6)
    server = serve(site)
    archive = {"url": server.url + "/p/{n}", "max_misses": 10, "cluster": "no"}
    webmine.crawl("iterate", QUICK, **archive)
    before = stored(store, server)

    site.instead = lambda n: notice()
    assert_is_refused(webmine.crawl("iterate", QUICK, check=False, first="next", **archive), 3)
    assert stored(store, server) == before

    site.size, site.instead = 8, None
    webmine.crawl("iterate", QUICK, first="next", **archive)
    assert {path: row.text for path, row in stored(store, server).items()} == {
        f"/p/{n}": prose(str(n)) for n in range(1, 9)
    }


def test_a_users_own_spider_is_guarded_until_the_user_says_otherwise(webmine, serve, store, tmp_path):
    site = Site(4)
    server = serve(site)
    (spider := tmp_path / "own.py").write_text(
        "import scrapy\n"
        "class Own(scrapy.Spider):\n"
        "    name, cluster = 'own', 'no'\n"
        f"    start_urls = {[f'{server.url}/p/{n}' for n in range(1, 5)]}\n"
        "    def parse(self, response):\n"
        "        yield {'url': response.url, 'html': response.text}\n"
    )
    command = ["runspider", spider, *(f"--set={name}={value}" for name, value in (NO_DELAY | QUICK).items())]
    webmine.scrapy(*command)
    before = stored(store, server)

    site.instead = lambda n: notice()
    assert_is_refused(webmine.scrapy(*command, check=False), 4)
    assert stored(store, server) == before

    webmine.scrapy(*command, "--set=WEBMINE_ACCEPT_SAME_TEXT=1")
    assert ["メンテナンス中" in row.text for row in stored(store, server).values()] == [True] * 4


def test_a_held_page_comes_back_whole():
    dated = '<meta property="article:published_time" content="2020-02-03">'
    html = page("Café", prose(1), head=dated).replace("<p>", "<h2 id=a>Part</h2><p>")
    held = read_fetched(html.encode(), "http://h/", "text/html", ReadingOptions()).page
    assert held.published and held.source and held.outline
    assert unpack_page(pack_page(held)) == held
