"""Store every visit, read or not, and pass on the pages."""

from typing import Any

from scrapy import signals
from scrapy.exceptions import DropItem
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro
from twisted.python.failure import Failure

from webmine.crawling.recorder import Recorder
from webmine.crawling.session import Postponed
from webmine.crawling.spider import TASK, MiningSpider
from webmine.items import Page, Visit
from webmine.outcomes import NotRead, Outcome

from .base import Pipeline


class StoragePipeline(Pipeline):
    def __init__(self, spider: MiningSpider[Any]) -> None:
        super().__init__(spider)
        self._recorder = Recorder(spider)
        # A visit that never gets here would hold its lease, and the crawl would never end.
        spider.crawler.signals.connect(self._lost_in_pipeline, signals.item_error)
        spider.crawler.signals.connect(self._dropped, signals.item_dropped)
        spider.crawler.signals.connect(self._lost_in_spider, signals.spider_error)

    async def process_item(self, visit: Visit) -> Page:
        self.spider.process_visit(visit)
        if not await self._recorder.record(visit) or visit.page is None:
            raise DropItem(f"{visit.outcome}: {visit.task.url}")
        page = visit.page
        published = page.published.isoformat() if page.published else None
        return Page(page.url, page.title, published, page.text, page.word_count, page.fields, visit.measures)

    async def _lost_in_pipeline(self, item: object, failure: Failure) -> None:
        await self._dropped(item, failure.value)

    async def _dropped(self, item: object, exception: BaseException | None) -> None:
        if isinstance(item, Visit) and item.task.id in self.spider.session.in_flight:
            if isinstance(exception, Postponed) or self.spider.session.is_stopping:
                return
            lost = Visit(item.task, item.url)
            lost.set_aside(NotRead(Outcome.UNREADABLE, repr(exception)[:200]))
            await self._recorder.record(lost)

    def _lost_in_spider(self, failure: Failure, response: Response | Failure | None) -> None:
        request = getattr(response, "request", None)
        if request is not None and TASK in request.meta:
            deferred_from_coro(self._dropped(Visit(request.meta[TASK], request.url), failure.value))
