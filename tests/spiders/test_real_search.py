import re
from itertools import groupby
from pathlib import Path

import pandas
import pytest

from tests.real_search import omega_over_the_manual, searx_over


@pytest.fixture(scope="module")
def omega(tmp_path_factory):
    with omega_over_the_manual(tmp_path_factory.mktemp("omega")) as address:
        yield address


@pytest.fixture(params=["opensearch", "searxng"])
def engine(request, omega, tmp_path):
    if request.param == "opensearch":
        yield {"engine": "opensearch", "engine_url": omega + "?P={searchTerms}&FMT=opensearch"}
    else:
        with searx_over(omega, tmp_path) as address:
            yield {"engine": "searxng", "engine_url": address}


def test_memory_management_in_the_python_manual(webmine, engine, tmp_path):
    done = webmine.crawl("search", keyword="memory management", **engine)
    webmine.run("export", "results", "-o", tmp_path / "results.xlsx")

    results = pandas.read_excel(tmp_path / "results.xlsx")
    assert sorted(results["rank"]) == list(range(1, 16))
    assert set(results["outcome"]) == {"ok"}
    assert [tier for tier, _ in groupby(results["tier"])] == ["high", "average", "low"]
    scores = results.groupby("tier")["score"]
    assert scores.min()["high"] >= scores.max()["average"] >= scores.min()["average"] >= scores.max()["low"]

    [chapter] = results[results["url"].str.endswith("/c-api/memory.html")].itertuples()
    assert (chapter.title, chapter.tier) == ("Memory Management", "high")
    [text] = [row["text"] for row in webmine.export("pages") if row["url"] == chapter.url]
    assert "involves a private heap" in text
    assert "Previous topic" not in text
    assert chapter.keyword_count == len(re.findall(r"\b(?:memory|management)\b", text, re.I))
    assert chapter.density == pytest.approx(100 * chapter.keyword_count / chapter.word_count, abs=0.01)

    report = Path(done.stdout.rsplit("Report: ", 1)[1].strip()).read_text()
    assert all(url in report for url in results["url"])
