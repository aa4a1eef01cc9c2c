"""From fetched bytes to title, date and main text, or to the reason why there are none."""

from typing import Any

from scrapy.exceptions import DropItem

from webmine.crawling.browser.reader import RenderingReader
from webmine.crawling.robots import header_directives
from webmine.crawling.session import Postponed
from webmine.crawling.spider import MiningSpider
from webmine.crawling.workers.page_work import Reading, read_fetched
from webmine.items import Visit
from webmine.outcomes import NotRead, Outcome
from webmine.store import packing
from webmine.store.prepared import Source

from .base import Pipeline


class CleaningPipeline(Pipeline):
    def __init__(self, spider: MiningSpider[Any]) -> None:
        super().__init__(spider)
        self._reader = RenderingReader(spider, self._read)

    async def process_item(self, visit: Visit) -> Visit:
        if visit.outcome == Outcome.PENDING:
            try:
                await self._clean(visit)
            except NotRead as reason:
                visit.set_aside(reason)
            except Postponed:
                raise DropItem(f"left for the next run: {visit.task.url}") from None
            if visit.outcome == Outcome.SCAN:
                visit.kept_file = Source("application/pdf", packing.compress(visit.body))
        return visit

    async def _clean(self, visit: Visit) -> None:
        reading = visit.reading = await self._reader.read(visit)
        reading.robots |= header_directives(visit.headers.get("x-robots-tag", ""))
        if "noindex" in reading.robots:
            raise NotRead(Outcome.NOINDEX, "the page asks not to be kept")
        if reading.problem:
            raise reading.problem
        visit.outcome, visit.page = Outcome.OK, reading.page

    async def _read(self, visit: Visit) -> Reading:
        content_type = visit.headers.get("content-type", "").partition("\n")[0]
        options = self.spider.reading_options
        return await self.spider.pool.run(read_fetched, visit.body, visit.url, content_type, options)
