"""Examples that must be fetched first: given by address, or by the high tier of a search."""

import asyncio
import logging
from typing import Any, NamedTuple

from scrapy import Request
from scrapy.http.request import NO_CALLBACK
from sqlalchemy import Connection, select

from webmine.crawling.engine_client import EngineClient, name_own_results
from webmine.crawling.failures import explain
from webmine.crawling.session import Postponed
from webmine.crawling.spider import MiningSpider
from webmine.crawling.workers.page_work import ReadingOptions, read_fetched
from webmine.errors import SearchError
from webmine.features.reading_lists import Candidate, Tier, consensus_tiers, keyword_key, reading_lists
from webmine.files.examples import example_text
from webmine.outcomes import NotRead, http_outcome
from webmine.store.schema import pages, searches
from webmine.urls import absolute_url

logger = logging.getLogger(__name__)
_SEARCHED_RESULTS = 15


class Example(NamedTuple):
    url: str
    text: str


async def fetch_examples(spider: MiningSpider[Any], urls: list[str]) -> list[Example]:
    """Those that can be read, in the order given."""
    fetched = await asyncio.gather(*(_fetch(spider, url) for url in urls))
    return [example for example in fetched if example]


async def search_for_examples(spider: MiningSpider[Any], client: EngineClient, keyword: str) -> list[Example]:

    engine, hits = await client.search(keyword, _SEARCHED_RESULTS)
    name_own_results(spider.crawler, [engine], [hit.url for hit in hits])
    read = await fetch_examples(spider, [url for hit in hits if (url := absolute_url(hit.url))])
    candidates = [Candidate(rank, *example.text.partition("\n")[::2]) for rank, example in enumerate(read, 1)]
    verdicts = consensus_tiers(keyword, candidates)
    for tier in (Tier.HIGH, Tier.AVERAGE):
        if best := [example for example, verdict in zip(read, verdicts, strict=True) if verdict.tier is tier]:
            return best
    raise SearchError(f"{engine} has no readable page about {keyword!r}. Give examples and url instead.")


def stored_high_tier(connection: Connection, keyword: str) -> list[Example]:
    """From the keyword's reading list in the collection that searched it last; empty if there is none."""
    searched = select(searches.c.collection).filter_by(keyword_key=keyword_key(keyword))
    collection = connection.scalar(searched.order_by(searches.c.id.desc()).limit(1))
    lists = reading_lists(connection, collection, keyword) if collection else []
    high = [result.page_id for one in lists for result in one.results if result.tier == "high"]
    texts = select(*pages.c["id", "url", "title", "text"]).where(pages.c.id.in_(high))
    rows = sorted(connection.execute(texts), key=lambda row: high.index(row.id))
    return [Example(row.url, example_text(row.title, row.text)) for row in rows]


async def _fetch(spider: MiningSpider[Any], url: str) -> Example | None:
    try:
        response = await spider.crawler.engine.download_async(Request(url, NO_CALLBACK))
        if response.status >= 300:
            raise NotRead(http_outcome(response.status))
        content_type = (response.headers.get("Content-Type") or b"").decode("latin-1")
        reading = await spider.pool.run(read_fetched, response.body, url, content_type, ReadingOptions())
        if reading.problem:
            raise reading.problem
    except Postponed:
        raise
    except Exception as error:
        logger.warning("The example %s is left out (%s).", url, explain(error))
        return None
    return Example(url, example_text(reading.page.title, reading.page.text))
