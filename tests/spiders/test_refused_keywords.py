"""One keyword that an engine refuses never blocks the others."""

import json

import pytest

from tests.servers import Reply
from tests.spiders.helpers import article, searx


def search(webmine, tmp_path, keywords, **arguments):
    (tmp_path / "keywords.txt").write_text("\n".join(keywords))
    given = {"keywords": tmp_path / "keywords.txt", "cluster": "no", **arguments}
    return webmine.crawl("search", {"RETRY_TIMES": 0}, check=False, **given)


@pytest.mark.parametrize("engine", ["wikipedia", "brave"])
def test_keywords_that_are_too_long_are_named_and_the_rest_is_searched(webmine, serve, tmp_path, engine):
    def answer(asked):
        if len(asked.query.get("srsearch", "")) > 300:
            return json.dumps({"error": {"code": "cirrussearch-query-too-long"}})
        found = {
            "web": {"results": [{"url": f"{server.url}/wiki/Tea"}]},
            "query": {"search": [{"title": "Tea"}]},
        }
        return json.dumps(found) if asked.query else article("tea")

    server = serve(answer)
    webmine.environment["WEBMINE_BRAVE_KEY"] = "sesame"
    too_long = [" ".join([f"long{n}"] * 55) for n in range(4)]

    done = search(webmine, tmp_path, [*too_long, "tea"], engine=engine, engine_url=server.url)

    assert done.returncode == 1
    assert "4 of 5 keywords ('long0 long0" in done.stderr
    assert "takes at most" in done.stderr
    outcomes = {row["keyword"]: row["outcome"] for row in webmine.export("results")}
    assert outcomes == dict.fromkeys(too_long, "not searched") | {"tea": "ok"}


def test_only_failures_in_a_row_are_taken_for_the_engine_being_down(webmine, serve, tmp_path):
    def results(keyword):
        status = keyword.split()[0]
        return Reply(status=int(status)) if status.isdigit() else [f"{server.url}/tea"]

    server = serve({"/search": searx(results), "/tea": article("tea")})
    unfit = ["400 a", "414 b", "422 c", "चाय" * 100, "403 d", "500 e"]
    keywords = [*unfit, "tea", "500 f", "500 g", "500 h", "unasked"]

    done = search(webmine, tmp_path, keywords, engine_url=server.url)

    assert "HTTP 500" in done.stderr
    assert "1 of 11 keywords are searched" in done.stderr
    assert [row["keyword"] for row in webmine.export("results") if row["outcome"] != "not searched"] == [
        "tea"
    ]
    assert "unasked" not in [asked.query.get("q") for asked in server.log]
