import gzip
import json
import time
from collections import Counter

import pytest

from tests.pdfs import make_pdf
from tests.servers import Reply, page, redirect
from tests.spiders.helpers import article, prose, searx
from tests.stored import add_pages

PLAIN = {"cluster": "no", "engine": "searxng"}


def test_every_result_keeps_its_rank_and_gets_its_outcome(webmine, serve):
    elsewhere = serve({"/": article(0)}, host="127.0.0.2")
    answers = {
        "/dense": ("ok", page("Heaps", "Memory management in Java. The memory of a JavaScript engine")),
        "/text": ("ok", Reply("Notes\n\n" + prose(1), content_type="text/plain")),
        "/pdf": ("ok", Reply(make_pdf(["Memory is managed by the collector."]), content_type="text/html")),
        "/original": ("ok", article(2)),
        "/copy": ("near-duplicate", article(2)),
        "/moved": ("ok", redirect("/new")),
        "/secret": ("robots", article(3)),
        "/meta": ("noindex", article(4, head='<meta name="robots" content="noindex">')),
        "/header": ("noindex", Reply(article(5), headers={"X-Robots-Tag": "none"})),
        "/theirs": ("ok", Reply(article(6), headers={"X-Robots-Tag": "otherbot: noindex, nofollow"})),
        "/gone": ("HTTP 404", None),
        "/broken": ("HTTP 500", Reply(status=500)),
        "/slow": ("timeout", lambda asked: time.sleep(8)),
        "/wall": ("bot wall", page("Just a moment...", "Checking your browser before accessing the site.")),
        "/walled": ("bot wall", Reply("<script src='/cf-chl-x.js'></script>", 403)),
        "/consent": ("consent wall", "<p>We and our partners use cookies to count visits.<button>Accept"),
        "/soft": ("soft 404", page("Page not found", "Sorry, we could not find that page.")),
        "/image": ("unsupported type", Reply(b"\x89PNG\r\n\x1a\n\0\0\0\0" * 9, content_type="image/png")),
        "/huge": ("too large", "<p>" + "word " * 50_000),
        "/endless": ("too large", lambda asked: Reply(b"more " * 1000 for _ in range(10_000))),
        "/bomb": ("too large", Reply(gzip.compress(b" " * 10**7), headers={"Content-Encoding": "gzip"})),
        "/blank": ("no text", "<html><body> </body></html>"),
        "/loop": ("too many redirects", redirect("/loop")),
        "/inward": ("private address", redirect(elsewhere.url)),
    }
    routes = {path: reply for path, (_, reply) in answers.items()}
    site = serve({**routes, "/new": article(7), "/robots.txt": "User-agent: *\nDisallow: /secret"})
    expected = {site.url + path: outcome for path, (outcome, _) in answers.items()}
    expected |= {
        elsewhere.url: "private address",
        "file:///etc/passwd": "bad address",
        "nonsense": "bad address",
    }
    engine = serve({"/search": searx(lambda query: list(expected))})
    settings = {"DOWNLOAD_TIMEOUT": 3, "DOWNLOAD_MAXSIZE": 100_000, "WEBMINE_CONTACT": "ops@school.example"}

    done = webmine.crawl(
        "search", settings, keyword="memory management in Java", engine_url=engine.url, results=40, **PLAIN
    )

    rows = sorted(webmine.export("results"), key=lambda row: row["rank"])
    assert [(row["rank"], row["url"]) for row in rows] == list(enumerate(expected, 1))
    assert {row["url"]: row["outcome"] for row in rows} == expected
    assert all(bool(row["tier"]) == (row["outcome"] == "ok") for row in rows)
    assert [rows[0][name] for name in ("title", "keyword_count", "word_count", "density")] == [
        "Heaps",
        4,
        10,
        40,
    ]
    assert "/secret" not in site.fetched()
    assert elsewhere.log == []
    assert {asked.headers["User-Agent"] for asked in site.log + engine.log} == {
        "webmine/1.2.0 (web content miner; ops@school.example)"
    }
    assert "Answered by searxng" in done.stdout
    assert "Traceback" not in done.stderr
    assert done.stdout.rsplit("Report: ", 1)[1].strip().endswith(".html")


def test_a_shared_page_is_fetched_once_and_a_rerun_adds_no_rows(webmine, serve, tmp_path):
    site = serve({"/both": page("Both", "C and C++ and C++ again"), "/c": article(1), "/c++": article(2)})
    engine = serve({"/search": searx(lambda query: [f"{site.url}/both#top", f"{site.url}/{query.lower()}"])})
    (tmp_path / "keywords.txt").write_text("C\nC++\n")
    arguments = {"keywords": tmp_path / "keywords.txt", "engine_url": engine.url, **PLAIN}

    webmine.crawl(
        "search", {"FEEDS": json.dumps({str(tmp_path / "feed.jsonl"): {"format": "jsonl"}})}, **arguments
    )
    assert sorted(site.fetched()) == ["/both", "/c", "/c++"]
    feed = {
        item["title"]: item for item in map(json.loads, (tmp_path / "feed.jsonl").read_text().splitlines())
    }
    assert {one["keyword"]: one["keyword_count"] for one in feed["Both"]["keywords"]} == {"C": 1, "C++": 2}

    webmine.crawl("search", **arguments)
    rows = webmine.export("results")
    assert sorted((row["keyword"], row["rank"], row["keyword_count"]) for row in rows) == [
        ("C", 1, 1),
        ("C", 2, 0),
        ("C++", 1, 2),
        ("C++", 2, 0),
    ]
    assert len(webmine.export("pages")) == 3


def test_a_batch_goes_on_after_a_refusal_and_after_a_kill(webmine, serve, tmp_path):
    site = serve(lambda asked: article(asked.path))
    refused = {"word5"}
    shared = f"{site.url}/shared"

    def results(query):
        return (
            Reply(status=403)
            if query in refused
            else [shared, *(f"{site.url}/{query}/{n}" for n in range(9))]
        )

    engine = serve({"/search": searx(results)})
    (tmp_path / "keywords.txt").write_text("\n".join(f"word{n}" for n in range(20)))
    arguments = {"keywords": tmp_path / "keywords.txt", "engine_url": engine.url, "results": 10, **PLAIN}

    failed = webmine.crawl("search", check=False, **arguments)
    assert failed.returncode == 1
    assert "403" in failed.stderr
    assert "1 of 20 keywords ('word5')" in failed.stderr
    refused.clear()
    with site.holding_after(4) as wait_until_held:
        killed = webmine.start_crawl("search", **arguments)
        wait_until_held()
        killed.kill()
    killed.communicate()
    webmine.crawl("search", **arguments)

    rows = webmine.export("results")
    assert len(rows) == 200
    assert all(row["outcome"] == "ok" and row["tier"] for row in rows)
    assert Counter(asked.query["q"] for asked in engine.log) == {f"word{n}": 1 + (n == 5) for n in range(20)}
    assert len(site.fetched()) <= 181 + 1 + 16
    assert [run["status"] for run in webmine.export("runs")].count("died") == 1


def test_wikipedia_answers_when_mwmbl_does_not(webmine, serve):
    reply = {"query": {"search": [{"title": "Tea", "snippet": ""}]}}
    wiki = serve(
        {"/w/api.php": Reply(json.dumps(reply), content_type="application/json"), "/wiki/Tea": article(1)}
    )
    mwmbl = serve(lambda asked: Reply(status=429, headers={"Retry-After": "86400"}))
    webmine.environment |= {"WEBMINE_MWMBL_URL": mwmbl.url, "WEBMINE_WIKIPEDIA_URL": wiki.url}

    done = webmine.crawl("search", keyword="tea", cluster="no")

    assert "Answered by wikipedia" in done.stdout
    assert "429" in done.stderr
    assert len(mwmbl.log) == 1


def test_the_local_engine_fetches_nothing(webmine, store):
    add_pages(
        store, "notes", {"row:1": "Tea leaves. " + prose(1), "row:2": prose(2), "row:3": "Tea, tea and teas."}
    )
    webmine.crawl("search", keyword="the tea", engine="local", source="notes", cluster="no")
    rows = webmine.export("results", "search")
    assert sorted((row["url"], row["keyword_count"]) for row in rows) == [("row:1", 1), ("row:3", 2)]


def test_keys_reach_neither_log_nor_store(webmine, serve, store):
    engine = serve(lambda asked: Reply(status=500))
    webmine.environment["WEBMINE_BRAVE_KEY"] = "sesame1"
    address = f"{engine.url}/?api_key=sesame2"
    failed = webmine.crawl(
        "search", {"LOG_LEVEL": "DEBUG"}, False, keyword="tea", engine="brave", engine_url=address
    )
    assert failed.returncode == 1
    assert engine.log[0].headers["X-Subscription-Token"] == "sesame1"
    assert "sesame" not in failed.stdout + failed.stderr
    assert not any(b"sesame" in path.read_bytes() for path in store.directory.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("spider", "arguments", "said"),
    [
        ("search", {"keywrd": "tea"}, "Did you mean keyword?"),
        ("search", {"keyword": "tea", "engine": "local", "source": "none"}, "store is empty"),
        ("iterate", {"url": "http://127.0.0.1/{n}", "css": "p[["}, "not a valid selector"),
        ("serach", {}, "Name one spider"),
    ],
)
def test_a_wrong_command_gets_one_line_and_a_failing_status(webmine, spider, arguments, said):
    failed = webmine.crawl(spider, check=False, **arguments)
    assert failed.returncode != 0
    assert said in failed.stderr
    assert "Traceback" not in failed.stderr
