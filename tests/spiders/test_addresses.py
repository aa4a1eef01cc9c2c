"""What goes on the wire: addresses as written, cookies, logins, refresh tags and sitemaps."""

import base64
import gzip

import pytest

from tests.commands import Webmine
from tests.servers import Reply, Server, redirect
from tests.spiders.helpers import article, outcomes, prose, searx, stored
from webmine.store.database import Store

ROBOTS = """User-agent: web
Disallow: /

User-agent: WebMine/1.0
Disallow: /list?z=
Disallow: /*utm_
Disallow: /closed
Disallow: //shut
Sitemap: /map.txt
Sitemap: /feed
"""
LINKS = ["/talk?session=keynote", "/talk?session=closing", "/list?z=1&a=2", "/list?y=1&b=2", "/list?b=2&y=1"]
LINKS += ["/shared?utm_source=x", "/shared", "/latin", "/gate", "/tag-gate", "/ticker", "/moved", "/many"]
LINKS += [
    "/.//deep/a",
    "/.//shut",
    "/astray",
    "/circle",
    "/packed",
    "/lost",
    "/forum?sid=1a",
    "/forum?sid=2b",
]


def refresh(url, seconds=0):
    return f'<meta http-equiv="refresh" content="{seconds}; url={url}">'


def behind_cookie(name, first_answer):
    def answer(asked):
        if f"{name}=1" in (asked.headers["Cookie"] or ""):
            return article(name)
        return Reply(
            first_answer.body, first_answer.status, {**first_answer.headers, "Set-Cookie": f"{name}=1"}
        )

    return answer


def routes_at(root):
    latin = article("latin", ["/find?q=café"]).encode("cp1252")
    many = [f"http://elsewhere.invalid/{number}" for number in range(10_007)]
    return {
        "/robots.txt": ROBOTS,
        "/": article("front", LINKS),
        "/map.txt": Reply(f"{root}/mapped?z=1&a=2\r\n{root}/list?z=2&a=1\r\n", content_type="text/plain"),
        "/feed": f"<rss><channel><link>{root}/no</link><item><link>{root}/fed</link></item></channel></rss>",
        "/latin": Reply(latin, content_type="text/html; charset=iso-8859-1"),
        "/gate": behind_cookie("gate", redirect("/gate")),
        "/tag-gate": behind_cookie("tag", Reply(article("wait", head=refresh("/tag-gate")))),
        "/ticker": article("ticker", head=refresh("/ticker", 2)),
        "/moved": redirect("/target?z=1&a=2"),
        "/astray": redirect("/list?z=3&a=1"),
        "/circle": redirect("/circle"),
        "/packed": Reply(gzip.compress(b" " * 21 * 2**20), headers={"Content-Encoding": "gzip"}),
        "/lost": Reply(article("lost", head=refresh("/")), 404),
        "/many": article("many", many),
        "//deep/a": article("deep", ["b"]),
        "/forum": lambda asked: article("forum", [f"/forum?sid={asked.query['sid']}c"]),
    }


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("addresses")
    with Server(None) as site, Store(folder) as store:
        routes = routes_at(site.url)
        plain = ["/talk", "/list", "/shared", "/find", "/mapped", "/fed", "/target", "//deep/b", "//shut"]
        site.routes = routes | dict.fromkeys(plain, lambda asked: article(asked.target))
        start = site.url.replace("//", "//me:s3cr%40t@") + "/?z=1&a=2"
        done = Webmine(folder).crawl("site", url=start, cluster="no")
        yield site, store, done


@pytest.mark.slow
def test_addresses_are_fetched_as_written_and_once(crawled):
    site, store, _ = crawled
    fetched = site.fetched()
    assert {"/?z=1&a=2", "/mapped?z=1&a=2", "/target?z=1&a=2", "/find?q=caf%E9", "/fed"} <= set(fetched)
    assert [target for target in fetched if target.startswith("/list")] == ["/list?y=1&b=2"]
    pages = stored(store, site)
    for talk in ("/talk?session=keynote", "/talk?session=closing", "//deep/b"):
        assert pages[talk].text == prose(talk)


@pytest.mark.slow
def test_robots_txt_is_asked_about_the_address_as_written(crawled):
    site, store, _ = crawled
    refused = {url for url, outcome in outcomes(store, site).items() if outcome == "robots"}
    assert refused == {"/list?z=1&a=2", "/list?z=2&a=1", "/astray", "/shared?utm_source=x", "//shut"}
    assert "/shared" in stored(store, site)


def test_a_short_session_id_makes_no_second_page(crawled):
    site, store, _ = crawled
    assert len([url for url in stored(store, site) if url.startswith("/forum")]) == 1
    assert len([target for target in site.fetched() if target.startswith("/forum")]) == 3


def test_cookies_and_refresh_tags(crawled):
    site, store, _ = crawled
    pages = stored(store, site)
    assert [pages[url].text for url in ("/gate", "/tag-gate", "/ticker")] == [
        prose(seed) for seed in ("gate", "tag", "ticker")
    ]
    assert site.fetched().count("/ticker") == 1
    ended = outcomes(store, site)
    assert [ended["/circle"], ended["/packed"], ended["/lost"]] == [
        "too many redirects",
        "too large",
        "HTTP 404",
    ]


def test_links_past_the_limit_are_reported(crawled):
    _, store, done = crawled
    assert "Links left out, past the first 10,000 of their page: 7" in done.stdout
    details = {row["detail"] for row in Webmine(store.directory).export("fetches")}
    assert "7 links past the first 10,000 were not followed" in details


def test_a_login_is_sent_and_never_kept(crawled):
    site, store, done = crawled
    assert {asked.headers["Authorization"] for asked in site.log} == {
        "Basic " + base64.b64encode(b"me:s3cr@t").decode()
    }
    kept = b"".join(path.read_bytes() for path in store.directory.rglob("*") if path.is_file())
    assert b"s3cr" not in kept + (done.stdout + done.stderr).encode()


def test_search_results_are_fetched_as_written_and_one_keyword_holds_up_no_other(
    webmine, serve, store, tmp_path
):
    site = serve(lambda asked: ROBOTS if asked.path == "/robots.txt" else article(asked.target))
    busy = serve({"/robots.txt": Reply(article("busy", head=refresh("/sorry")), 503), "/sorry": "Sorry"})
    paths = ["/talk?session=a", "/talk?session=b", "/list?z=1&a=2", "/open/../closed"]
    results = [*(site.url + path for path in paths), f"{busy.url}/page"]
    none = Reply('{"results": [], "unresponsive_engines": [["bing", "Suspended: timeout"]]}')
    engine = serve({"/search": searx(lambda keyword: none if keyword == "zzz" else results)})
    (keywords := tmp_path / "keywords.txt").write_text("zzz\ntalks\n")
    engine_url = engine.url.replace("//", "//me:pass@")

    done = webmine.crawl(
        "search", {"RETRY_TIMES": 0}, check=False, keywords=keywords, engine_url=engine_url, cluster="no"
    )

    assert done.returncode == 1
    assert "1 of 2 keywords ('zzz')" in done.stderr
    assert sorted(site.fetched()) == sorted(stored(store, site)) == paths[:2]
    assert busy.fetched() == []
    assert engine.log[0].headers["Authorization"] == "Basic bWU6cGFzcw=="
    assert not any(asked.headers["Authorization"] for asked in site.log)


def test_a_date_of_one_address_is_not_sent_to_another(webmine, serve, store):
    def dated(seed):
        headers = {"Last-Modified": "Mon, 05 Jan 2026 10:00:00 GMT"}
        return lambda asked: (
            Reply(status=304) if asked.headers["If-Modified-Since"] else Reply(article(seed), headers=headers)
        )

    site = serve({"/": dated("old"), "/new": dated("new")})
    webmine.crawl("site", url=site.url, cluster="no")
    site.routes["/"] = redirect("/new")
    webmine.crawl("site", url=site.url, cluster="no")
    assert stored(store, site)["/new"].text == prose("new")
