"""Measure a page for each keyword that it ranks for."""

from itemadapter import ItemAdapter

from webmine.crawling.workers.page_work import measure_for
from webmine.items import Visit
from webmine.outcomes import NotRead

from .base import Pipeline


class KeywordDensityPipeline(Pipeline):
    async def process_item(self, visit: Visit) -> Visit:
        item = ItemAdapter(visit)
        if item["page"] and (keywords := self.spider.keywords_for(visit)):
            try:
                item["measures"] = await self.spider.pool.run(measure_for, keywords, item["page"].text)
            except NotRead as reason:
                visit.set_aside(reason)
        return visit
