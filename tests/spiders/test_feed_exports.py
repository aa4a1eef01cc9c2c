"""Feeds (`-O`) and the log of fetches show what the store keeps."""

import json

from tests.commands import NO_DELAY
from tests.servers import page, redirect
from tests.spiders.helpers import article, prose


def test_a_notice_is_left_out_and_a_rewritten_page_is_not(webmine, serve, tmp_path):
    site = serve({f"/{n}": article(n) for n in range(1, 6)})
    webmine.crawl("site", url=" ".join(site.url + path for path in site.routes), cluster="no")

    notice = page("Back soon", "We are mending the pumps, and will be back within the hour.")
    site.routes |= {f"/{n}": notice for n in (1, 2, 3, 4, 6)} | {"/5": article("anew"), "/7": article(7)}
    starts, feed = " ".join(site.url + path for path in site.routes), tmp_path / "feed.jsonl"
    settings = [f"-s{name}={value}" for name, value in NO_DELAY.items()]
    done = webmine.scrapy(
        "crawl", "site", f"-aurl={starts}", "-acluster=no", "-O", feed, *settings, check=False
    )

    assert "what was stored is kept" in done.stderr
    texts = [json.loads(line)["text"] for line in feed.read_text().splitlines()]
    assert sorted(texts) == sorted([prose("anew"), prose(7)])


def test_the_end_of_a_redirect_is_not_left_pending(webmine, answer):
    routes = {"/old": redirect("/new"), "/new": article(1), "/hub": article(2, ["/new"])}
    site = answer(routes | {"/": article(0, ["/old", "/hub"])})

    for _ in range(2):
        webmine.crawl("site", {"CONCURRENT_REQUESTS": 1}, url=site.url, cluster="no")

        ended = {row["url"].removeprefix(site.url): row["outcome"] for row in webmine.export("fetches")}
        assert ended == dict.fromkeys(["/", "/old", "/new", "/hub"], "ok")
