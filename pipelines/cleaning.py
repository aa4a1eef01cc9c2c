"""From fetched bytes to title, date and main text, or to the reason why there are none."""

from copy import deepcopy
from typing import Any

from itemadapter import ItemAdapter

from webmine.crawling.browser.reader import RenderingReader
from webmine.crawling.processing.frames import FrameReader
from webmine.crawling.robots import header_directives
from webmine.crawling.spider import MiningSpider
from webmine.crawling.workers.page_work import Reading, read_fetched, read_given_text
from webmine.items import PageInProgress, Visit
from webmine.outcomes import WALLS, NotRead, Outcome
from webmine.store import packing
from webmine.store.prepared import Source

from .base import PagePipeline


class CleaningPipeline(PagePipeline):
    def __init__(self, spider: MiningSpider[Any]) -> None:
        super().__init__(spider)
        self._reader = RenderingReader(spider, FrameReader(spider, self._read).read)

    async def process_item(self, item: PageInProgress) -> PageInProgress:
        """Fill in what the spider did not give. Raises NotRead for a page that is not to be kept."""
        visit, values = item.visit, ItemAdapter(item)
        if visit.page:  # taken from the store, where it is read already
            return item
        try:
            page = visit.page = (await self._clean(visit, values["text"])).page
        except NotRead as reason:
            if reason.outcome == Outcome.SCAN:
                visit.kept_file = Source("application/pdf", packing.compress(visit.body))
            raise
        values["url"] = page.url
        values["title"] = values["title"] or page.title
        values["published"] = values["published"] or (page.published and page.published.isoformat())
        values["text"] = values["text"] if visit.body and values["text"] else page.text
        values["fields"] = deepcopy(page.fields) | values["fields"]
        return item

    async def _clean(self, visit: Visit, given_text: str) -> Reading:
        spider = self.spider
        if not given_text:
            reading = await self._reader.read(visit)
        elif visit.body:
            reading = await self._read(visit)
            if reading.problem and reading.problem.outcome != Outcome.LOGIN_WALL:
                reading.problem = None  # the spider has found a text in it
        else:
            reading = await spider.pool.run(read_given_text, given_text, visit.url, spider.reading_options)
        visit.reading = reading
        reading.robots |= header_directives(visit.headers.get("x-robots-tag", ""))
        is_wall = reading.problem and reading.problem.outcome in WALLS  # whose noindex is not the page's
        if "noindex" in reading.robots and not is_wall:
            raise NotRead(Outcome.NOINDEX, "the page asks not to be kept")
        if reading.problem:
            raise reading.problem
        return reading

    async def _read(self, visit: Visit) -> Reading:
        spider = self.spider
        source = (visit.body, visit.url, visit.content_type)
        return await spider.pool.run(read_fetched, *source, spider.reading_options, spider.document_steps)
