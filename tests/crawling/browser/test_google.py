"""engine=google, in Chromium, against recordings of Google's pages."""

import re
from itertools import count

from tests.crawling.browser.sites import shell
from tests.datasets import dataset
from tests.servers import Reply, redirect
from tests.spiders.helpers import article

DISOBEY = {"ROBOTSTXT_OBEY": 0, "WEBMINE_WORKERS": 1}


def recording(name, server):
    """With every address in it moved to the server, so that nothing leads to the real web."""
    html = dataset(f"engines/google-{name}.html").read_text()
    numbers = count()  # the recorded results all have one address
    return re.sub(r"(?:https?:|(?<=[\"'(]))//", lambda _: f"{server.url}/{next(numbers)}/", html)


def search(webmine, google, settings, **arguments):
    given = {"engine": "google", "engine_url": google.url, "cluster": "no", **arguments}
    return webmine.crawl("search", settings, check=False, **given)


def test_it_refuses_while_robots_txt_is_obeyed(serve, webmine):
    google = serve({})

    done = search(webmine, google, {}, keyword="fetch")

    assert done.returncode != 0
    assert "engine=serper" in done.stderr
    assert "ROBOTSTXT_OBEY" in done.stderr
    assert google.log == []


def test_results_are_read_until_a_captcha_ends_the_search(chromium, serve, webmine, tmp_path):
    web = serve(lambda asked: article(asked.path))
    results, none, captcha = (recording(name, web) for name in ("results", "none", "captcha"))
    by_script = shell(
        f"fetch('/page').then(r => r.text()).then(html => app.innerHTML = html); fetch('{web.url}/ad')"
    )
    answers = {"fetch": by_script, "zqxj": none, "weather": redirect("/sorry/index")}
    routes = {"/search": lambda asked: answers[asked.query["q"]], "/page": results}
    google = serve(routes | {"/sorry/index": Reply(captcha, 429)})
    keywords = tmp_path / "keywords.txt"
    keywords.write_text("fetch\nzqxj\nweather\nnever asked\n")

    done = search(webmine, google, DISOBEY, keywords=keywords, results=10)

    rows = webmine.export("results")
    found = [row for row in rows if row["keyword"] == "fetch"]
    assert sorted(row["rank"] for row in found) == list(range(1, 11))
    assert all(row["url"].startswith(web.url) and row["outcome"] == "ok" for row in found)
    without_results = {row["keyword"]: row["outcome"] == "not searched" for row in rows if not row["url"]}
    assert without_results == {"zqxj": False, "weather": True, "never asked": True}
    assert done.returncode != 0
    assert "CAPTCHA" in done.stderr
    assert [asked.query["q"] for asked in google.log if asked.path == "/search"] == list(answers)
    assert google.fetched().count("/sorry/index") == 1
    assert "/ad" not in web.fetched()
    assert all(asked.headers["User-Agent"].startswith("webmine/") for asked in google.log)
