"""Each of our pipelines does its own step and no other. They run here in one process, with no crawl."""

import asyncio

import pytest
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, NotConfigured
from scrapy.statscollectors import MemoryStatsCollector
from sqlalchemy import select

from tests.pipelines.visits import URL
from tests.servers import page
from tests.spiders.helpers import article, prose
from webmine import settings
from webmine.crawling.plain.run import PlainRun
from webmine.crawling.run import typed_arguments
from webmine.crawling.workers.pool import WorkerPool
from webmine.pipelines.analysis import ClosingAnalysisPipeline
from webmine.pipelines.cleaning import CleaningPipeline
from webmine.pipelines.density import KeywordDensityPipeline
from webmine.pipelines.segmentation import SegmentationPipeline
from webmine.pipelines.storage import StoragePipeline
from webmine.store import packing
from webmine.store.schema import pages


@pytest.fixture
def run(store, monkeypatch):
    async def run_here(pool, work, *arguments, during_ocr=None):
        return work(*arguments)

    monkeypatch.setattr(WorkerPool, "run", run_here)
    usual = {name: value for name, value in vars(settings).items() if name.isupper()}
    crawler = Crawler(Spider, usual | {"WEBMINE_DIR": str(store.directory)})
    crawler.crawling = True  # or the closing takes it for Ctrl-C
    crawler.stats = MemoryStatsCollector(crawler)
    crawler.spider = Spider.from_crawler(crawler, "notes")
    typed_arguments(crawler)["cluster"] = "no"
    run = PlainRun.from_crawler(crawler)
    yield run
    run.end()


def through(run, classes, *items, keywords=()):
    async def process(pipelines):
        for item in items:
            visit = run.visit_for({"url": URL} | item)
            visit.keywords += [{"keyword": keyword} for keyword in keywords]
            for pipeline in pipelines:
                assert await pipeline.process_item(visit) is visit
        return visit

    return asyncio.run(process([one.from_crawler(run.crawler) for one in classes]))


def stored_pages(store):
    with store.read() as connection:
        return connection.execute(select(pages).order_by(pages.c.id)).all()


def test_cleaning_reads_the_page_but_neither_cuts_nor_stores_it(run, store):
    item = through(run, [CleaningPipeline], {"html": article(1, ["/elsewhere"])})

    assert (item.title, item.text) == ("Article 1", prose(1))
    assert item.prepared.segments is None and not stored_pages(store)


@pytest.mark.parametrize(
    ("html", "outcome"),
    [
        (article(1, head='<meta name="robots" content="noindex">'), "noindex"),
        (page("404 Not Found", "The page was not found."), "soft 404"),
        ("<html><body></body></html>", "no text"),
    ],
)
def test_cleaning_says_why_a_page_is_not_read(run, html, outcome):
    with pytest.raises(DropItem, match=outcome):
        through(run, [CleaningPipeline], {"html": html})


def test_segmentation_cuts_the_markup_or_else_the_given_text(run):
    steps = [CleaningPipeline, SegmentationPipeline]

    from_markup = through(run, steps, {"html": article(1, ["/elsewhere"])})
    from_text = through(run, steps, {"html": article(1), "text": "One part.\n\nAnother part."})

    def texts(item):
        return [segment.text for segment in packing.unpack_segments(item.prepared.segments)]

    assert prose(1) in texts(from_markup)
    assert texts(from_text) == ["One part.", "Another part."]


def test_density_counts_each_keyword(run):
    text = "One zebra grazes on grass. Another zebra rests."

    item = through(run, [KeywordDensityPipeline], {"text": text}, keywords=["zebra", "okapi"])

    assert [entry["keyword_count"] for entry in item.keywords] == [2, 0]


def test_storage_keeps_and_counts_the_item_as_it_arrives(run, store):
    through(run, [StoragePipeline], {"text": "Zebras graze here.", "title": "Own", "office": "Port"})

    (row,) = stored_pages(store)
    assert (row.collection, row.title, row.word_count, row.fields) == ("notes", "Own", 3, {"office": "Port"})


def test_a_pipeline_may_treat_the_page_as_the_dict_that_its_spider_gave(run, store):
    class ByKey:
        from_crawler = classmethod(lambda cls, crawler: cls())

        async def process_item(self, item):
            item["text"], item["town"] = item["text"].upper(), item["office"]
            assert "office" in item and item.get("price", 0) == 0 and dict(item)["url"] == URL
            return item

    through(run, [ByKey, StoragePipeline], {"text": "Zebras graze.", "office": "Port"})

    (row,) = stored_pages(store)
    assert (row.text, row.fields) == ("ZEBRAS GRAZE.", {"office": "Port", "town": "Port"})


def test_the_closing_analysis_marks_copies_and_writes_the_report(run, store):
    analysis = ClosingAnalysisPipeline.from_crawler(run.crawler)
    storage = StoragePipeline.from_crawler(run.crawler)
    for name in "ab":
        asyncio.run(storage.process_item(run.visit_for({"url": f"{URL}/{name}", "text": prose(1)})))
    run.note_end("finished")
    run.settled.set()

    asyncio.run(analysis.spider_closed())

    assert run.failure is None
    assert [bool(row.duplicate_of) for row in stored_pages(store)] == [False, True]
    assert "notes" in (store.directory / "reports" / "notes.html").read_text()


def test_a_pipeline_is_off_where_nothing_is_stored():
    with pytest.raises(NotConfigured):
        StoragePipeline.from_crawler(Crawler(Spider))
