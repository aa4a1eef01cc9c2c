"""Sitemaps and feeds as sites really write them."""

import gzip

from tests.servers import Reply, redirect
from tests.spiders.helpers import article


def xml(body):
    return Reply(body, content_type="application/xml")


def urlset(site, *paths, end="</urlset>"):
    return "<urlset>" + "".join(f"<url><loc>{site.url}{path}</loc></url>" for path in paths) + end


def test_sitemaps_under_any_name_with_bare_ampersands_or_cut_off(webmine, serve):
    site = serve({f"/{name}": lambda asked: article(asked.target) for name in "abcdefg"})
    site.routes |= {
        "/": article("home", ["/named.xml", "/packed.gz", "/old"]),
        "/old": redirect("/g"),
        "/robots.txt": f"Sitemap: {site.url}/named.xml\nSitemap: {site.url}/packed.gz",
        "/start.xml": xml(urlset(site, "/a?pier=1&copy=2", "/b?tide=low&amp;day=3")),
        "/start.txt": Reply(f"{site.url}/f\n", content_type="text/plain"),
        "/named.xml": xml(urlset(site, "/c", end=f"<url><loc>{site.url}/d</loc><lastmod>20")),
        "/packed.gz": xml(gzip.compress(urlset(site, "/e", end=f"<url><loc>{site.url}/ha").encode())[:-8]),
    }
    starts = " ".join(site.url + path for path in ("/", "/start.xml", "/start.txt"))

    done = webmine.crawl("site", url=starts, cluster="no")

    outcomes = {row["url"].removeprefix(site.url): row["outcome"] for row in webmine.export("fetches")}
    read = ["/", "/a?copy=2&pier=1", "/b?day=3&tide=low", "/c", "/d", "/e", "/f", "/old", "/g"]
    lists = ["/start.xml", "/start.txt", "/named.xml", "/packed.gz"]
    assert outcomes == dict.fromkeys(read, "ok") | dict.fromkeys(lists, "sitemap")
    assert done.stdout.count("the sitemap is cut off") == 2


def test_a_feed_gives_a_row_for_each_entry_on_the_day_that_it_writes(webmine, serve):
    def item(title, link, more):
        link = link and f"<link>{site.url}{link}</link>"
        return f"<item><title>{title}</title>{link}<description>On {title}.</description>{more}</item>"

    def crawl(*items):
        opening = '<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/"><channel>'
        site.routes["/rss"] = xml(opening + "".join(items) + "</channel></rss>")
        webmine.crawl("site", url=f"{site.url}/rss {site.url}/atom", cluster="no")
        return webmine.export("pages")

    site = serve({f"/{name}": article(name) for name in ("board", "late", "dc", "updated")})
    site.routes["/atom"] = xml(
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="/updated"/>'
        "<updated>2021-06-01T00:30:00+09:00</updated></entry></feed>"
    )
    first = [
        item("Gales", "/board#gales", "<pubDate>Mon, 01 Feb 2021 10:00:00 GMT</pubDate>"),
        item("Buoys", "/board", '<guid isPermaLink="false">1</guid>'),
        item("Locks", "/board", '<guid isPermaLink="false">2</guid>'),
        item("Ropes", "", ""),
        item("Late", "/late", "<pubDate>Tue, 02 Feb 2021 23:00:00 -0700</pubDate>"),
        item("Core", "/dc", "<dc:date>2021-02-05T08:00:00Z</dc:date>"),
    ]
    rows = crawl(*first)

    assert len(rows) == 8 and {row["title"]: row["published"] for row in rows} == {
        **dict.fromkeys(["Buoys", "Locks", "Ropes", "Article board"]),
        "Gales": "2021-02-01",
        "Article late": "2021-02-02",
        "Article dc": "2021-02-05",
        "Article updated": "2021-06-01",
    }
    assert {row["url"]: row["text"] for row in rows}[f"{site.url}/board#gales"] == "On Gales."

    later = crawl(item("Sequel", "/late", '<guid isPermaLink="false">3</guid>'), first[1], first[-1])
    assert [row["title"] for row in later] == [*(row["title"] for row in rows), "Sequel"]
