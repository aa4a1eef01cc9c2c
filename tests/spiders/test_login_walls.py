"""A sign-in form is no page, and says nothing of the page behind it."""

from tests.commands import NO_DELAY
from tests.servers import Reply, redirect
from tests.spiders.helpers import article, prose
from tests.web.visiting import client_for

FORM = '<form method="post"><input name="user"><input type="password"><button>Sign in</button></form>'
WALL = f"<html><title>Sign in</title><main><h1>Sign in</h1><p>Members may read on.</p>{FORM}</main>"
IN_PLACE = {
    "/200": WALL,
    "/noindex": WALL + '<meta name="robots" content="noindex">',
    "/moved": redirect("/login"),
    **{f"/{status}": Reply(WALL, status) for status in (401, 403, 404)},
}
SPIDER = """
import scrapy

class Plain(scrapy.Spider):
    name = "plain"
    start_urls = {urls!r}

    def parse(self, response):
        text = " ".join(response.css("p::text").getall())
        given = {{"html": {{"html": response.text}}, "text": {{"text": text}}}}
        given["both"] = given["html"] | given["text"]
        yield {{"url": response.url, **given.get(response.url.rpartition("/")[2], given["html"])}}
"""


def by_path(rows, site, column):
    return {row["url"].removeprefix(site.url): row[column] for row in rows}


def test_stored_pages_stay_behind_a_wall(webmine, serve):
    site = serve({path: article(path) for path in [*IN_PLACE, "/lost"]})
    site.routes["/"] = article("home", list(site.routes)).replace("<body>", f"<body><header>{FORM}</header>")
    webmine.crawl("site", url=site.url, cluster="no")

    lost = Reply(f"<html><header>{FORM}</header><h1>Page not found</h1>", 404)
    site.routes |= IN_PLACE | {"/login": WALL, "/lost": lost}
    webmine.crawl("site", url=site.url, cluster="no")

    walled = dict.fromkeys(IN_PLACE, "login wall")
    assert by_path(webmine.export("fetches"), site, "outcome") == walled | {"/": "ok", "/lost": "HTTP 404"}
    texts = by_path(webmine.export("pages"), site, "text")
    assert [texts[path] for path in IN_PLACE] == list(map(prose, IN_PLACE))
    assert {row["url"] for row in webmine.export("changes") if row["change"] != "new"} == {f"{site.url}/lost"}
    assert "login wall" in webmine.run("extract", f"{site.url}/moved", check=False).stderr


def test_a_plain_spider_stores_no_wall(webmine, serve, tmp_path):
    site = serve({"/html": WALL, "/text": WALL, "/both": WALL, "/403": Reply(WALL, 403), "/open": article(1)})
    (spider := tmp_path / "plain.py").write_text(SPIDER.format(urls=[site.url + p for p in site.routes]))

    webmine.scrapy("runspider", spider, "-acluster=no", *(f"-s{k}={v}" for k, v in NO_DELAY.items()))

    outcomes = by_path(webmine.export("fetches"), site, "outcome")
    assert outcomes == dict.fromkeys(site.routes, "login wall") | {"/open": "ok"}


def test_a_wall_at_the_start_is_the_cause_and_leads_nowhere(webmine, store, answer):
    site = answer({"/": WALL + '<a href="/forgot">Forgot it?</a> <a href="/join">Join</a>'})
    site.routes["/robots.txt"] = "".join(f"Sitemap: {site.url}/{n}.xml\n" for n in range(2))
    said = webmine.run("crawl", "site", "-a", f"url={site.url}", check=False).stderr
    assert "asks you to sign in" in said
    assert set(by_path(webmine.export("fetches"), site, "outcome")) == {"/", "/0.xml", "/1.xml"}
    for screen in ("/runs", "/changes"):
        shown = client_for(store).get(screen).text
        assert "Save its pages from a browser" in shown and "cookies=FILE" not in shown
