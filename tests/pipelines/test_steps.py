"""Each of our pipelines does its own step and no other. They run here in one process, with no crawl."""

import asyncio

import pytest
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.statscollectors import MemoryStatsCollector
from sqlalchemy import select

from tests.pipelines.visits import URL
from tests.servers import page
from tests.spiders.helpers import article, prose
from webmine import settings
from webmine.crawling.current import typed_arguments
from webmine.crawling.plain.adapter import SpiderAdapter
from webmine.crawling.processing import signals
from webmine.crawling.workers.pool import WorkerPool
from webmine.items import PageInProgress
from webmine.outcomes import NotRead
from webmine.pipelines.analysis import ClosingAnalysisPipeline
from webmine.pipelines.cleaning import CleaningPipeline
from webmine.pipelines.density import KeywordDensityPipeline
from webmine.pipelines.segmentation import SegmentationPipeline
from webmine.pipelines.storage import StoragePipeline
from webmine.store import packing
from webmine.store.schema import pages


@pytest.fixture
def spider(store, monkeypatch):
    async def run_here(pool, work, *arguments):
        return work(*arguments)

    monkeypatch.setattr(WorkerPool, "run", run_here)
    usual = {name: value for name, value in vars(settings).items() if name.isupper()}
    crawler = Crawler(Spider, usual | {"WEBMINE_DIR": str(store.directory)})
    crawler.stats = MemoryStatsCollector(crawler)
    crawler.spider = Spider.from_crawler(crawler, "notes")
    typed_arguments(crawler)["cluster"] = "no"
    adapter = SpiderAdapter(crawler.spider)
    yield adapter
    adapter.session.end()


def through(spider, classes, *items, keywords=()):
    async def process(pipelines):
        for item in items:
            visit = spider.visit_for({"url": URL} | item)
            visit.keywords += [{"keyword": keyword} for keyword in keywords]
            result = PageInProgress.of(visit)
            for pipeline in pipelines:
                result = await pipeline.process_item(result)
        return result

    return asyncio.run(process([one.from_crawler(spider.crawler) for one in classes]))


def stored_pages(store):
    with store.read() as connection:
        return connection.execute(select(pages).order_by(pages.c.id)).all()


def test_cleaning_reads_the_page_but_neither_cuts_nor_stores_it(spider, store):
    item = through(spider, [CleaningPipeline], {"html": article(1, ["/elsewhere"])})

    assert (item.title, item.text) == ("Article 1", prose(1))
    assert item.visit.page.segments is None and not stored_pages(store)


@pytest.mark.parametrize(
    ("html", "outcome"),
    [
        (article(1, head='<meta name="robots" content="noindex">'), "noindex"),
        (page("404 Not Found", "The page was not found."), "soft 404"),
        ("<html><body></body></html>", "no text"),
    ],
)
def test_cleaning_says_why_a_page_is_not_read(spider, html, outcome):
    with pytest.raises(NotRead, match=outcome):
        through(spider, [CleaningPipeline], {"html": html})


def test_segmentation_cuts_the_markup_or_else_the_given_text(spider):
    steps = [CleaningPipeline, SegmentationPipeline]

    from_markup = through(spider, steps, {"html": article(1, ["/elsewhere"])})
    from_text = through(spider, steps, {"html": article(1), "text": "One part.\n\nAnother part."})

    def texts(item):
        return [segment.text for segment in packing.unpack_segments(item.visit.page.segments)]

    assert prose(1) in texts(from_markup)
    assert texts(from_text) == ["One part.", "Another part."]


def test_density_counts_each_keyword(spider):
    text = "One zebra grazes on grass. Another zebra rests."

    item = through(spider, [KeywordDensityPipeline], {"text": text}, keywords=["zebra", "okapi"])

    assert [entry["keyword_count"] for entry in item.keywords] == [2, 0]


def test_storage_keeps_and_counts_the_item_as_it_arrives(spider, store):
    through(spider, [StoragePipeline], {"text": "Zebras graze here.", "title": "Own", "office": "Port"})

    (row,) = stored_pages(store)
    assert (row.collection, row.title, row.word_count, row.fields) == ("notes", "Own", 3, {"office": "Port"})


def test_a_pipeline_may_treat_the_page_as_the_dict_that_its_spider_gave(spider, store):
    class ByKey:
        from_crawler = classmethod(lambda cls, crawler: cls())

        async def process_item(self, item):
            item["text"], item["town"] = item["text"].upper(), item["office"]
            assert "office" in item and item.get("price", 0) == 0 and dict(item)["url"] == URL
            return item

    through(spider, [ByKey, StoragePipeline], {"text": "Zebras graze.", "office": "Port"})

    (row,) = stored_pages(store)
    assert (row.text, row.fields) == ("ZEBRAS GRAZE.", {"office": "Port", "town": "Port"})


def test_the_closing_analysis_marks_copies_and_writes_the_report(spider, store):
    analysis = ClosingAnalysisPipeline.from_crawler(spider.crawler)
    storage = StoragePipeline.from_crawler(spider.crawler)
    for name in "ab":
        item = PageInProgress.of(spider.visit_for({"url": f"{URL}/{name}", "text": prose(1)}))
        asyncio.run(storage.process_item(item))

    signals.send(analysis.spider.crawler, signals.crawl_ended)

    assert spider.session.failure is None
    assert [bool(row.duplicate_of) for row in stored_pages(store)] == [False, True]
    assert "notes" in (store.directory / "reports" / "notes.html").read_text()


def test_a_pipeline_is_off_where_nothing_is_stored():
    with pytest.raises(NotConfigured):
        StoragePipeline.from_crawler(Crawler(Spider))
