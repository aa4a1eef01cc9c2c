"""Measure a page for each keyword that it ranks for."""

from itemadapter import ItemAdapter

from webmine.crawling.processing.edits import measure
from webmine.items import PageInProgress

from .base import PagePipeline


class KeywordDensityPipeline(PagePipeline):
    async def process_item(self, item: PageInProgress) -> PageInProgress:
        if ItemAdapter(item)["keywords"]:
            await measure(item, self.spider.pool)
        return item
