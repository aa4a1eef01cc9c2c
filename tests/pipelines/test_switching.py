"""Each of our pipelines can be switched off or replaced."""

import json

import pytest
from scrapy.settings import Settings
from sqlalchemy import select

from tests.pipelines.examples import Edit
from tests.servers import Reply
from tests.spiders.helpers import article, outcomes, searx, stored, tree_site
from webmine.crawling.addon import enabled_pipelines
from webmine.pipelines.storage import StoragePipeline
from webmine.settings import ITEM_PIPELINES
from webmine.store.schema import crawls, page_parts, results

CLEANING, SEGMENTATION, DENSITY, STORAGE, ANALYSIS = ITEM_PIPELINES


class OwnStorage(StoragePipeline):
    pass


def pipelines(changes):
    return {"ITEM_PIPELINES": json.dumps(changes)}


@pytest.mark.parametrize(
    ("given", "priorities"),
    [
        ({Edit: 250}, [100, 200, 250, 300, 400, 500]),
        ({DENSITY: None}, [100, 200, 400, 500]),
        ({OwnStorage: 410}, [100, 200, 300, 410, 500]),
        ({STORAGE: 400, CLEANING: 100}, [100, 400]),
        ({}, []),
    ],
)
def test_a_setting_adds_to_our_pipelines_unless_it_lists_them(given, priorities):
    assert list(enabled_pipelines(Settings({"ITEM_PIPELINES": given})).values()) == priorities


def test_a_mistyped_pipeline_is_named_and_fails_the_run(webmine, answer):
    done = webmine.crawl("site", pipelines({"no.such.Pipeline": 250}), check=False, url=answer({}).url)

    assert done.returncode == 1 and "'no.such.Pipeline'" in done.stderr and "Traceback" not in done.stderr
    assert [run["status"] for run in webmine.export("runs", "site")] == ["failed"]


def test_a_search_without_segmentation_and_density(webmine, serve, store):
    site = serve({"/a": article(1)})
    engine = serve({"/search": searx(lambda query: [f"{site.url}/a"])})
    settings = pipelines({SEGMENTATION: None, DENSITY: None})

    webmine.crawl("search", settings, keyword="article", engine_url=engine.url, cluster="no")

    with store.read() as connection:
        assert connection.execute(select(page_parts.c.segments, page_parts.c.records)).one() == (None, None)
        assert connection.execute(select(results.c.outcome, results.c.density)).one() == ("ok", None)


def test_without_storage_pages_go_to_the_feed_and_a_later_run_stores_them(webmine, serve, store, tmp_path):
    def first(asked):
        return Reply(article(0, ["/a"]), 304 if "If-None-Match" in asked.headers else 200, {"ETag": '"1"'})

    site, feed = serve({"/": first, "/a": article(1)}), tmp_path / "feed.jsonl"
    settings = pipelines({STORAGE: None}) | {"FEEDS": json.dumps({str(feed): {"format": "jsonlines"}})}

    webmine.crawl("site", settings, url=site.url)

    assert [json.loads(line)["title"] for line in feed.open()] == ["Article 0", "Article 1"]
    assert (outcomes(store, site), stored(store, site)) == ({"/": "ok", "/a": "ok"}, {})

    done = webmine.crawl("site", pipelines({ANALYSIS: None}), url=site.url)

    assert set(stored(store, site)) == {"/", "/a"} and "Report" not in done.stdout
    with store.read() as connection:
        assert connection.execute(select(crawls.c.state, crawls.c.round)).one() == ("finished", 2)


def test_cleaning_can_be_replaced(webmine, serve, store):
    site = serve({"/": "a plain answer"})
    settings = pipelines({CLEANING: None, "tests.pipelines.examples.Shout": 100, ANALYSIS: None})

    webmine.crawl("site", settings, url=site.url)

    page = stored(store, site)["/"]
    assert (page.text, page.word_count) == ("A PLAIN ANSWER", 3)


def test_a_limit_of_scrapys_still_ends_in_the_closing_analysis(webmine, answer, store):
    site = answer(tree_site(200))

    done = webmine.crawl("site", {"CLOSESPIDER_ITEMCOUNT": 2}, url=f"{site.url}/p/0", cluster="no")

    assert "Report:" in done.stdout and 2 <= len(stored(store, site)) < 200
    with store.read() as connection:
        assert connection.scalar(select(crawls.c.state)) != "finished"
