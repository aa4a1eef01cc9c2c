"""Spiders that know nothing of webmine, under its settings."""

import json
import re
from datetime import date
from itertools import pairwise

import pytest

from tests.servers import RESET, Reply, redirect
from tests.spiders.helpers import article, outcomes, prose, stored, tree_site

IMPORTS = """
import signal
import scrapy
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule, SitemapSpider
"""
FOLLOWING = """
class OnlyPages:
    def process_item(self, item, spider):
        assert item.text and spider.name == "mine"
        return item

class Signing:
    def process_request(self, request):
        request.headers["From"] = "me"

class Mine(scrapy.Spider):
    name = "mine"
    start_urls = ["URL/"]
    custom_settings = {"ITEM_PIPELINES": {OnlyPages: 250}, "DOWNLOADER_MIDDLEWARES": {Signing: 500}}
    css = "an attribute of its own"

    def parse(self, response):
        if response.url.endswith("/bug"):
            raise KeyError("oops")
        yield {"url": response.url, "html": response.text}
        if response.url == "URL/":
            yield {"price": 3}
            own = {"title": "Own", "published": "2020-03-31", "label": "notes", "office": "Port"}
            yield {"url": "URL/#note", "text": "<p> is a tag.", **own}
            yield {"url": "URL/#both", "html": response.text, "text": "Picked words.", "published": "soon"}
        yield from response.follow_all(css="a")
"""
CRAWLING = """
class Mine(CrawlSpider):
    name = "mine"
    start_urls = ["URL/p/0"]
    rules = [Rule(LinkExtractor(), "keep_page", follow=True)]

    def __init__(self):
        super().__init__()

    def keep_page(self, response):
        yield {"url": response.url, "html": response.body}
"""
STOPPING = """
    def keep_page(self, response):
        if not hasattr(self, "has_stopped"):
            self.has_stopped = True
            signal.raise_signal(signal.SIGINT)
        yield {"url": response.url, "html": response.body}
"""
SITEMAP = """
class Mine(SitemapSpider):
    name = "mine"
    sitemap_urls = ["URL/robots.txt"]

    def parse(self, response):
        yield {"url": response.url, "html": response.text}
"""
YIELDING = """
class Mine(scrapy.Spider):
    name = "mine"
    start_urls = ["URL/"]

    def parse(self, response):
        yield ITEM
"""
OUTDATED = """
class Mine(scrapy.Spider):
    name = "mine"

    def start_requests(self):
        yield scrapy.Request("URL/")
"""


@pytest.fixture
def run(webmine, tmp_path):
    def run(code, site, *options, check=True):
        path = tmp_path / "mine.py"
        path.write_text(IMPORTS + code.replace("URL", site.url))
        usual = ("-s", "DOWNLOAD_DELAY=0", "-s", "AUTOTHROTTLE_ENABLED=0", "-s", "RETRY_TIMES=1")
        return webmine.scrapy("runspider", path, *usual, *options, check=check)

    return run


def test_a_spider_that_follows_links_in_circles(run, serve, store, tmp_path):
    elsewhere = serve({"/": article(9)}, "127.0.0.2")
    links = ["/a", "/old", "/gone", "/secret", "/hidden", "/broken", "/bug", "/pdf", f"{elsewhere.url}/"]
    site = serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /secret",
            "/": article(0, links),
            "/a": article(1, ["/b"]),
            "/b": article(2, ["/a"]),
            "/old": redirect("/new"),
            "/new": article(3),
            "/hidden": Reply(article(4), headers={"X-Robots-Tag": "noindex"}),
            "/broken": RESET,
            "/bug": article(5),
            "/pdf": Reply(b"%PDF-1.4\0\1", content_type="application/pdf"),
        }
    )

    done = run(FOLLOWING, site, "-O", tmp_path / "feed.jsonl")

    assert outcomes(store, site) == {
        **dict.fromkeys(["/", "/a", "/b", "/new", "/#note", "/#both"], "ok"),
        "/gone": "HTTP 404",
        "/secret": "robots",
        "/hidden": "noindex",
        "/bug": "unreadable",
        "/pdf": "unsupported type",
        "/broken": "connection failed",
        f"{elsewhere.url}/": "private address",
    }
    assert site.fetched().count("/a") == 1 and "/secret" not in site.fetched() and not elsewhere.log
    assert all(asked.headers["User-Agent"].startswith("webmine/") for asked in site.log)
    assert all(asked.headers["From"] == "me" for asked in site.log)
    pages = stored(store, site)
    assert (pages["/a"].collection, pages["/a"].title, pages["/a"].text) == ("mine", "Article 1", prose(1))
    assert (pages["/#both"].title, pages["/#both"].text) == ("Article 0", "Picked words.")
    assert pages["/#both"].fields == {"published_as_given": "soon"} and "published_as_given" in done.stdout
    note = pages["/#note"]
    assert (note.text, note.title, note.published) == ("<p> is a tag.", "Own", date(2020, 3, 31))
    assert (note.label, note.fields) == ("notes", {"office": "Port"})
    feed = [json.loads(line) for line in (tmp_path / "feed.jsonl").open()]
    assert {"price": 3} in feed and len(feed) == len(pages) + 1
    assert "Report:" in done.stdout and "oops" in done.stderr
    assert "replaced" not in done.stdout  # the start page came twice, unchanged


def test_a_page_that_is_dropped_before_cleaning_has_its_outcome(run, serve, store):
    site = serve({"/": article(0)})
    items = "from ({'url': 'URL/' + path, 'text': 'Some words.'} for path in ('keep', 'drop'))"
    early = json.dumps({"tests.pipelines.examples.Early": 50})

    run(YIELDING.replace("ITEM", items), site, "-s", f"ITEM_PIPELINES={early}", "-a", "cluster=no")

    assert outcomes(store, site) == {"/keep": "ok", "/drop": "dropped"}


@pytest.mark.quick
def test_a_crawl_spider_with_our_arguments(run, serve, store):
    tree = tree_site(7)
    in_koi8 = Reply("<nav>Приказ</nav>".encode("koi8-r"), content_type="text/html; charset=koi8-r")
    site = serve(lambda asked: in_koi8 if asked.path == "/p/5" else tree(asked))

    run(CRAWLING, site, "-a", "collection=tree", "-a", "cluster=no", "-a", "css=nav")

    pages = stored(store, site)
    assert {(path, page.collection) for path, page in pages.items()} == {
        (f"/p/{n}", "tree") for n in range(7)
    }
    assert pages["/p/6"].text == "more" and pages["/p/5"].text == "Приказ"


def test_with_jobdir_a_stopped_crawl_loses_no_waiting_request(run, serve, store, tmp_path):
    site = serve(tree_site(7))
    resumable = ("-s", f"JOBDIR={tmp_path / 'job'}", "-a", "cluster=no")

    stopped = run(CRAWLING + STOPPING, site, *resumable, "-s", "DOWNLOAD_DELAY=0.2", check=False)
    done = run(CRAWLING, site, *resumable)

    assert stopped.returncode == 130 and "the same command to go on" in stopped.stderr
    assert set(stored(store, site)) == {f"/p/{n}" for n in range(7)}
    assert re.search(r"ok +7 ", done.stdout)


def test_a_sitemap_spider_keeps_the_crawl_delay(run, serve, store):
    site = serve({"/a": article(1), "/b": article(2)})
    site.routes["/robots.txt"] = f"User-agent: *\nCrawl-delay: 0.3\nSitemap: {site.url}/map.xml"
    entries = "".join(f"<url><loc>{site.url}/{name}</loc></url>" for name in "ab")
    site.routes["/map.xml"] = Reply(f"<urlset>{entries}</urlset>", content_type="application/xml")

    run(SITEMAP, site, "-a", "cluster=no")

    assert set(stored(store, site)) == {"/a", "/b"}
    assert min(later.at - earlier.at for earlier, later in pairwise(site.log)) >= 0.29


@pytest.mark.parametrize(
    ("answer", "item", "status", "said"),
    [
        (None, "{'url': response.url, 'html': response.text}", 1, "No page could be read: 1 HTTP 404"),
        ("Hello", "None", 1, "yielded no item"),
        ("Hello", "{'price': 3}", 0, "for the feeds only: 1"),
    ],
)
def test_the_exit_status_says_whether_it_did_its_work(run, serve, answer, item, status, said):
    done = run(YIELDING.replace("ITEM", item), serve({"/": answer}), check=False)

    assert done.returncode == status and said in done.stdout + done.stderr
    assert "Traceback" not in done.stderr


def test_a_spider_from_an_older_tutorial_is_told_what_to_rename(run, serve):
    done = run(OUTDATED, serve({}), check=False)

    assert done.returncode == 1 and "Rename it to `async def start(self)`" in done.stderr
