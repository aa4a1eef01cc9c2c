import gzip

from tests.servers import Reply, page, redirect
from tests.spiders.helpers import article, outcomes, prose, stored, tree_site

NO_TOPICS = {"cluster": "no"}


def test_max_pages_and_depth(webmine, serve, store):
    site = serve(tree_site(100))
    webmine.crawl("site", url=f"{site.url}/p/0", max_pages=7, **NO_TOPICS)
    assert len(stored(store, site)) == len(site.fetched()) == 7

    site.log.clear()
    webmine.crawl("site", url=f"{site.url}/p/0", depth=2, collection="shallow", **NO_TOPICS)
    assert sorted(site.fetched()) == sorted(f"/p/{number}" for number in range(13))


def test_which_links_are_followed(webmine, serve, store):
    other = serve({"/": article("other")})
    links = [
        "/a#part",
        "/a?utm_source=x",
        "/a;jsessionid=12",
        "/./b/../a",
        "/old",
        "/new",
        "/print",
        "/quiet",
        "/based",
    ]
    links += [
        "/index",
        "/denied",
        "/away",
        "/photo.jpg",
        other.url,
        "file:///etc/passwd",
        "mailto:a@b.example",
    ]
    canonical = '<link rel="canonical" href="{}">'
    urlset = (
        "<urlset xmlns='http://www.sitemaps.org/schemas/sitemap/0.9'><url><loc>/orphan</loc></url></urlset>"
    )
    site = serve(
        {
            "/robots.txt": "Sitemap: /maps.xml",
            "/maps.xml": "<sitemapindex><sitemap><loc>/map.xml.gz</loc></sitemap></sitemapindex>",
            "/map.xml.gz": gzip.compress(urlset.encode()),
            "/": article(0, links).replace("</ul>", '<a rel="nofollow" href="/paid">ad</a></ul>'),
            "/a": article("a"),
            "/old": redirect("/new", 301),
            "/new": article("new", head=canonical.format("/")),
            "/print": article("a", head=canonical.format("/a")),
            "/quiet": article("quiet", ["/unheard"], '<meta name="robots" content="nofollow">'),
            "/index": article("index", ["/listed"], '<meta name="robots" content="noindex">'),
            "/listed": article("a"),
            "/based": article("based", ["leaf"], '<base href="/deep/down/">'),
            "/deep/down/leaf": article("leaf"),
            "/deep/": article("deep"),
            "/away": redirect(other.url),
            "/orphan": article("orphan"),
        }
    )

    webmine.crawl("site", url=site.url, deny="denied", ascend="yes", **NO_TOPICS)

    pages = stored(store, site)
    assert set(pages) == {
        "/",
        "/a",
        "/new",
        "/quiet",
        "/listed",
        "/based",
        "/deep/down/leaf",
        "/deep/",
        "/orphan",
    }
    assert pages["/listed"].duplicate_of == f"{site.url}/a"
    assert site.fetched().count("/a") == 1
    assert set(site.fetched()).isdisjoint({"/paid", "/unheard", "/denied", "/photo.jpg"})
    assert outcomes(store, site)["/away"] == "off site"
    assert other.log == []


def test_traps_end_by_themselves(webmine, serve, store):
    def answer(asked):
        if asked.path == "/":
            return article(0, ["/calendar?year=2026&month=1", "/loop/", "/list?page=1", "/real"])
        if asked.path == "/calendar":
            month = 12 * int(asked.query["year"]) + int(asked.query["month"]) - 1
            around = [
                f"/calendar?year={m // 12}&month={m % 12 + 1}" for m in (month - 12, month - 1, month + 1)
            ]
            return page(
                "Events", f"Nothing is planned for {asked.query['month']}/{asked.query['year']}.", around
            )
        if asked.path == "/list":
            return page("List", "That is all.", [f"/list?page={int(asked.query['page']) + 1}"])
        return article(asked.path, ["again/"] if "loop" in asked.path else [])

    site = serve(answer)
    done = webmine.crawl("site", url=site.url, **NO_TOPICS)
    assert "/real" in stored(store, site)
    assert len(site.fetched()) < 80
    assert "traps" in done.stdout


def test_a_second_run_asks_only_whether_pages_changed(webmine, serve, store):
    texts = {"/": "front", "/same": "same", "/dated": "dated", "/edited": "before", "/gone": "gone"}

    def answer(asked):
        if asked.path not in texts:
            return None
        body = article(texts[asked.path], list(texts)[1:] if asked.path in ("/", "/edited") else [])
        validator = {"ETag": f'"{texts[asked.path]}"'}
        if asked.path == "/dated":
            validator = {"Last-Modified": "Mon, 05 Jan 2026 10:00:00 GMT"}
        sent = asked.headers["If-None-Match"] or asked.headers["If-Modified-Since"]
        return Reply(status=304) if sent in validator.values() else Reply(body, headers=validator)

    site = serve(answer)
    webmine.crawl("site", url=site.url, **NO_TOPICS)
    first = stored(store, site)
    texts |= {"/edited": "after", "/fresh": "fresh"}
    del texts["/gone"]

    done = webmine.crawl("site", url=site.url, **NO_TOPICS)

    assert "1 new, 1 changed, 3 unchanged, 1 gone" in done.stdout
    second = stored(store, site)
    assert second["/edited"].text == prose("after")
    assert {path for path in first if first[path].stored_at != second[path].stored_at} == {"/edited"}
    site.log.clear()
    webmine.crawl("site", url=site.url, revisit="due", **NO_TOPICS)
    assert site.fetched() == []
