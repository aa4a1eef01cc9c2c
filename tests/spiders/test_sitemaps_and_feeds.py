"""Lists of addresses as sites really write them."""

import gzip

import pytest

from tests.servers import Reply
from tests.spiders.helpers import article, outcomes, prose

QUERIES = ["?a=1&b=2", "?c=1&amp;d=2", "?e=1&copy=2&reg=3", "?f=1&#38;g=2"]
LISTED = {"/p?a=1&b=2", "/p?c=1&d=2", "/p?e=1&copy=2&reg=3", "/p?f=1&g=2"}
URLSET = "<urlset>{}</urlset>".format("".join(f"<url><loc>/p{query}</loc></url>" for query in QUERIES))


def pages_at(site):
    return {target for target in site.fetched() if target.startswith("/p?")}


@pytest.mark.parametrize(
    ("name", "way"),
    [("/all", "as the start"), ("/pages.xml", "by robots.txt and a link"), ("/all", "by a link")],
)
def test_a_sitemap_with_bare_ampersands_is_read_under_any_name(webmine, answer, store, name, way):
    sitemap = Reply(URLSET, content_type="text/xml") if "." in name else gzip.compress(URLSET.encode())
    site = answer({"/": article(0, [name]), name: sitemap, "/p": lambda asked: article(asked.target)})
    if "robots" in way:
        site.routes["/robots.txt"] = f"Sitemap: {site.url}{name}"

    done = webmine.crawl("site", url=site.url + (name if "start" in way else "/"), cluster="no")

    assert pages_at(site) == LISTED
    assert outcomes(store, site)[name] == "sitemap"
    assert "Warning" not in done.stdout


@pytest.mark.parametrize("cut", [URLSET.index("g=2"), URLSET.rindex("<url>")])
def test_a_sitemap_that_is_cut_off_says_so_and_gives_no_half_address(webmine, answer, cut):
    site = answer({"/sitemap.xml": URLSET[:cut], "/p": lambda asked: article(asked.target)})

    done = webmine.crawl("site", url=f"{site.url}/sitemap.xml", cluster="no")

    assert pages_at(site) == LISTED - {"/p?f=1&g=2"}
    assert "the sitemap is cut off" in done.stdout


LLMS = """# Bees

> All about bees. ![Logo](/logo)

## Docs

- [Honey [new]](/p?a=(1)): what it is, with [its wax](p?b.md "Wax")
- [Elsewhere](http://b.invalid/)
"""


@pytest.mark.parametrize(("start", "listed"), [("/llms.txt", {"/p?a=(1)", "/p?b.md"}), ("/", {"/p?a=(1)"})])
def test_llms_txt_is_a_list_of_addresses(webmine, answer, store, start, listed):
    site = answer({"/": article(0, ["/llms.txt"]), "/p": lambda asked: article(asked.target)})
    site.routes["/llms.txt"] = Reply(LLMS, content_type="text/plain")

    webmine.crawl("site", url=site.url + start, cluster="no")

    assert pages_at(site) == listed and "/logo" not in site.fetched()
    assert outcomes(store, site)["/llms.txt"] == "sitemap"


def test_an_llms_txt_that_holds_the_whole_text_is_a_page(webmine, answer, store):
    site = answer({"/llms.txt": Reply(LLMS + " ".join(map(prose, range(60))), content_type="text/plain")})
    webmine.crawl("site", url=f"{site.url}/llms.txt", cluster="no", depth=0)
    assert outcomes(store, site) == {"/llms.txt": "ok"}


def rss(*items):
    channel = "".join(f"<item>{item}</item>" for item in items)
    return (
        f'<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/"><channel>{channel}</channel></rss>'
    )


def notice(number, link):
    guid = f'<guid isPermaLink="false">n{number}</guid>'
    return f"<link>{link}</link>{guid}<description>{prose(number)}</description>"


@pytest.mark.parametrize("fragment", ["#n{}", ""])
def test_entries_that_share_a_link_stay_apart_from_edition_to_edition(webmine, answer, fragment):
    site = answer({"/board": article("board")})
    for edition in ([2, 1], [3, 2], [4]):
        site.routes["/feed"] = rss(*(notice(n, "/board" + fragment.format(n)) for n in edition))
        webmine.crawl("site", url=f"{site.url}/feed", cluster="no")

    assert sorted(row["text"] for row in webmine.export("pages")) == sorted(map(prose, ["board", 1, 2, 3, 4]))
    assert site.fetched().count("/board") == 1


def test_an_entry_has_the_day_that_its_feed_wrote(webmine, answer):
    dates = {
        "/west": "<pubDate>Tue, 12 Mar 2024 22:30:00 -0800</pubDate>",
        "/east": "<pubDate>Tue, 12 Mar 2024 00:30:00 +0900</pubDate>",
        "/named": "<pubDate>12 Mar 24 23:30 EST</pubDate>",
        "/dublin-core": "<dc:date>2024-03-12T23:00:00-05:00</dc:date>",
    }
    updated = "<updated>2024-03-12T01:00:00+05:30</updated>"
    both = "<published>2024-03-12T23:00:00-08:00</published><updated>2024-05-01T00:00:00Z</updated>"
    entries = f'<entry><link href="/updated"/>{updated}</entry><entry><link href="/both"/>{both}</entry>'
    site = answer({path: article(path) for path in [*dates, "/updated", "/both"]})
    site.routes["/rss"] = rss(*(f"<link>{path}</link>{day}" for path, day in dates.items()))
    site.routes["/atom"] = f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>'

    webmine.crawl("site", url=f"{site.url}/rss {site.url}/atom", cluster="no")

    assert [row["published"] for row in webmine.export("pages")] == ["2024-03-12"] * 6
