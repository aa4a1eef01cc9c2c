"""Measure a page for each keyword that it ranks for."""

from itemadapter import ItemAdapter

from webmine.crawling.preparing import count_keywords
from webmine.crawling.steps import PagePipeline
from webmine.crawling.visit import Visit


class KeywordDensityPipeline(PagePipeline):
    async def process_page(self, visit: Visit) -> None:
        if ItemAdapter(visit)["keywords"]:
            await count_keywords(visit, self.run)
