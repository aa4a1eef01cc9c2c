"""A key in a start address goes to its own site, and nowhere else."""

import gzip
import json
from urllib.parse import quote

import pytest

from tests.servers import Reply, page, redirect
from tests.spiders.helpers import article, prose, searx
from webmine.address_keys import Keys
from webmine.store.packing import decompress
from webmine.urls import without_secrets

KEY = "sesame4f9a77c1d2"


def locked(routes, name="api_key"):
    """Routes that answer only to a key that begins as KEY does."""
    return lambda asked: routes(asked) if asked.query.get(name, "").startswith(KEY) else Reply(status=401)


def assert_no_key(store, *done):
    assert not any(KEY in each.stdout + each.stderr for each in done)
    files = [path for path in store.directory.rglob("*") if path.is_file()]
    assert [path.name for path in files if KEY.encode() in path.read_bytes()] == []
    with store.read() as connection:
        for (body,) in connection.exec_driver_sql("SELECT body FROM sources"):
            assert KEY.encode() not in decompress(body)


def paths(webmine, site):
    return sorted(row["url"].removeprefix(site.url) for row in webmine.export("pages"))


def test_a_site_gets_its_key_through_links_and_redirects_and_a_new_key_finds_the_same_pages(
    webmine, serve, store, tmp_path
):
    other = serve({"/there": article("there")})

    def answer(asked):
        key = f"api_key={asked.query['api_key']}"
        links = [
            f"/list?pageToken=a&{key}",
            f"/list?pageToken=b&{key}",
            f"/list?{key}&key=title",
            f"/old?{key}",
        ]
        sitemap = f"<urlset><url><loc>{site.url}/mapped?{key}</loc></url></urlset>"
        return {
            "/": article("start", [*links, f"/login?back={quote('/?' + key, '')}&{key}"]),
            "/old": redirect(f"/new?{key}"),
            "/away": redirect(f"{other.url}/there?{key}"),
            "/login": Reply(status=404),
            "/sitemap.xml.gz": Reply(gzip.compress(sitemap.encode()), content_type="application/gzip"),
        }.get(asked.path) or article(asked.path + asked.query.get("pageToken", ""))

    site = serve(locked(answer))

    def crawl(key):
        starts = [f"{site.url}/{path}?api_key={key}" for path in ("", "away", "sitemap.xml.gz")]
        (tmp_path / "starts.txt").write_text("\n".join(starts))
        settings = {"LOG_LEVEL": "DEBUG", "WEBMINE_ALLOW_PRIVATE": 1}
        return webmine.crawl("site", settings, urls=tmp_path / "starts.txt", cluster="no")

    first, second = crawl(KEY), crawl(KEY + "new")

    assert paths(webmine, site) == [
        "/?api_key=***",
        "/list?api_key=***&key=title",
        "/list?api_key=***&pageToken=a",
        "/list?api_key=***&pageToken=b",
        "/mapped?api_key=***",
        "/new?api_key=***",
        f"{other.url}/there?api_key=***",
    ]
    assert "Since the last run: 0 new" in second.stdout
    assert not any(KEY in f"{asked.target}{asked.headers}" for asked in other.log)
    assert_no_key(store, first, second)


def test_an_archive_gets_the_key_of_its_template(webmine, serve, store):
    site = serve(locked(lambda asked: article(asked.query["key"]), "token"))

    done = webmine.crawl("iterate", url=f"{site.url}/?token={KEY}&key={{n}}", last=2, cluster="no")

    assert paths(webmine, site) == ["/?token=***&key=1", "/?token=***&key=2"]
    assert_no_key(store, done)


def test_an_engine_gets_its_key_and_a_focused_crawl_those_of_its_starts(webmine, serve, store):
    site = serve(locked(lambda asked: page("Tea", "Tea is a drink made of tea leaves. " + prose(asked.path))))
    engine = serve(locked(searx(lambda keyword: [f"{engine.url}/tea?api_key={KEY}"])))
    engine_url = f"{engine.url}/search?api_key={KEY}"
    starts = {"url": f"{site.url}/?api_key={KEY}", "examples": f"{site.url}/example?api_key={KEY}"}
    asked_engine = engine.routes
    engine.routes = lambda asked: (asked_engine if asked.path == "/search" else site.routes)(asked)

    searched = webmine.crawl("search", keyword="tea", engine_url=engine_url, cluster="no", collection="tea")
    focused = webmine.crawl("focused", **starts, threshold=0, cluster="no", collection="tea")

    assert paths(webmine, site) == ["/?api_key=***", f"{engine.url}/tea?api_key=***"]
    assert_no_key(store, searched, focused)


def test_a_plain_spider_keeps_its_key_out_too(webmine, serve, store, tmp_path):
    site = serve(locked(lambda asked: article(asked.path, [f"/next?api_key={KEY}"])))
    (tmp_path / "own.py").write_text(
        f"""import scrapy
class Own(scrapy.Spider):
    name, start_urls = "own", ["{site.url}/?api_key={KEY}"]
    def parse(self, response):
        yield {{"url": response.url, "html": response.text}}
        yield from response.follow_all(css="a")
"""
    )

    done = webmine.scrapy("runspider", tmp_path / "own.py", "-s", "DOWNLOAD_DELAY=0", "-a", "cluster=no")

    assert paths(webmine, site) == ["/?api_key=***", "/next?api_key=***"]
    assert_no_key(store, done)


def test_scripts_can_use_the_key_at_its_own_site_only(chromium, webmine, serve, store):
    other = serve(lambda asked: "")
    script = f"""<body><main></main><script>
        fetch("{other.url}/count?page=" + encodeURIComponent(location.href), {{mode: "no-cors"}});
        fetch("/text" + location.search, {{headers: {{"X-Key": "{KEY}"}}}}).then(reply => reply.text())
            .then(text => document.querySelector("main").innerHTML = text)</script>"""
    site = serve(locked(lambda asked: f"<p>{prose(1)}</p>" if asked.headers["X-Key"] == KEY else script))

    given = {"url": f"{site.url}/?api_key={KEY}", "render": "always", "cluster": "no"}
    done = webmine.crawl("site", {"WEBMINE_ALLOW_PRIVATE": 1}, **given)

    assert [row["text"] for row in webmine.export("pages")] == [prose(1)]
    assert other.fetched()
    assert not any(KEY in f"{asked.target}{asked.headers}" for asked in other.log)
    assert_no_key(store, done)


@pytest.mark.parametrize(
    "name", ["api_key", "apiKey", "access_token", "token", "X-Amz-Signature", "key", "sig"]
)
def test_a_key_is_masked_and_put_back(name):
    keys, url = Keys(), f"https://a.example/?a=1&{name}={KEY}%2F&z=2"
    [masked] = keys.learn([url])
    assert KEY not in masked + without_secrets(url)
    assert keys.at(url).unmask(masked) == url
    assert keys.at("http://a.example/") is None


@pytest.mark.parametrize(
    "query",
    ["key=title", "keyword=tea", f"pageToken={KEY}", f"resumptionToken={KEY}", "sortkey=date", "author=me"],
)
def test_an_ordinary_parameter_stays(query):
    url = f"https://a.example/?{query}"
    assert Keys().learn([url]) == [url] == [without_secrets(url)]


def test_keys_that_tell_pages_apart_still_do():
    keys, urls = Keys(), [f"https://a.example/share?token={KEY}{n}" for n in range(3)]
    masked = keys.learn(urls)
    assert KEY not in json.dumps(masked)
    assert [keys.at(url).unmask(url) for url in masked] == urls
