"""Give each page its segments and records."""

from typing import Any

from itemadapter import ItemAdapter

from webmine.crawling.spider import MiningSpider
from webmine.crawling.workers.page_work import pack_paragraphs, pack_parts
from webmine.items import PageInProgress

from .base import PagePipeline


class SegmentationPipeline(PagePipeline):
    """A page is parsed once, so this step runs in the worker that cleans it, on the same document."""

    def __init__(self, spider: MiningSpider[Any]) -> None:
        super().__init__(spider)
        spider.document_steps.append(pack_parts)

    async def process_item(self, item: PageInProgress) -> PageInProgress:
        text, page, reading = ItemAdapter(item)["text"], item.visit.page, item.visit.reading
        if page is None:
            return item
        if reading and page.removed is None and pack_parts in reading.step_results:
            page.segments, page.records = reading.step_results[pack_parts]
        if page.segments is None or (reading and text != reading.page.text):
            # The text is not the one that the markup gave, so its paragraphs are its segments.
            page.segments = await self.spider.pool.run(pack_paragraphs, text)
        return item
