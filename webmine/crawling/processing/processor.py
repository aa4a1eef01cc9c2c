"""Scrapy's ITEM_PROCESSOR. It runs the pipelines, and gives every address an outcome whatever they do."""

import asyncio
from typing import Any, Self

from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, NotSupported
from scrapy.http import Response, TextResponse
from twisted.python.failure import Failure

from webmine.crawling.plain.adapter import adapt_if_plain
from webmine.crawling.processing import signals
from webmine.crawling.processing.closer import Closer
from webmine.crawling.processing.edits import apply_edits, take_values
from webmine.crawling.processing.stages import Stages, Step, code_mark
from webmine.crawling.session import Postponed
from webmine.crawling.spider import MiningSpider
from webmine.items import Page, PageInProgress, Visit
from webmine.outcomes import NotRead, Outcome
from webmine.store.withheld import fetch_whole

_MAX_DETAIL = 200
_NOT_TEXT = (Outcome.UNSUPPORTED_TYPE, "the callback took a file for text; yield its response.body as `html`")


class ItemProcessor:
    """Pipelines from cleaning to storage get only pages. Those before and after get other items too."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._spider = adapt_if_plain(crawler)
        self._stages = Stages.from_crawler(crawler)
        self._code_mark = code_mark(crawler)
        if self._spider:
            self._closer = Closer(self._spider)
            crawler.signals.connect(self._closer.close, scrapy_signals.spider_closed)
            crawler.signals.connect(self._callback_failed, scrapy_signals.spider_error)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def open_spider_async(self) -> None:
        if self._spider and self._code_mark:
            session = self._spider.session
            session.write_now(fetch_whole, session.crawl.id, self._code_mark)
        await asyncio.gather(*(step.manager.open_spider_async() for step in self._stages.all()))

    async def close_spider_async(self) -> None:
        if self._spider:
            await self._spider.recorder.flush()
        await asyncio.gather(*(step.manager.close_spider_async() for step in reversed(self._stages.all())))

    async def process_item_async(self, item: Any) -> Any:
        spider = self._spider
        try:
            item = await _run(self._stages.before, item)
        except Exception as error:
            if spider and (visit := spider.visit_for(item)):
                await self._record_failure(spider, visit, error)
            raise
        if spider and (visit := spider.visit_for(item)):
            try:
                item = await self._process_page(spider, visit)
            except Exception as error:
                await self._record_failure(spider, visit, error)
                if isinstance(error, NotRead | Postponed):
                    raise DropItem(f"{visit.outcome}: {visit.task.url}") from None
                raise
        return await _run(self._stages.after, item)

    async def _process_page(self, spider: MiningSpider[Any], visit: Visit) -> Page:
        _check_is_kept(visit)
        page = PageInProgress.of(visit)
        for step in self._stages.pages:
            if page.text and step.priority > Stages.CLEANING:
                await self._announce_page(spider, page)
            returned = await step.manager.process_item_async(page)
            if returned is not page:
                take_values(page, returned, step.name)
        if not visit.is_recorded:  # storage is switched off, or replaced
            await self._announce_page(spider, page)
            await apply_edits(page, spider.pool)
            visit.discard_page()
            await spider.recorder.record(visit)
        return page.finished()

    async def _announce_page(self, spider: MiningSpider[Any], page: PageInProgress) -> None:
        """The spider sees the page as cleaning left it, so its links are followed even if it is dropped."""
        if not page.visit.is_announced:
            await apply_edits(page, spider.pool)
            if page.visit.page:
                page.visit.page.pipelines = self._code_mark
            self._announce(page.visit)
            _check_is_kept(page.visit)
            page.load()

    def _announce(self, visit: Visit) -> None:
        if not visit.is_announced:
            visit.is_announced = True
            signals.send(self._crawler, signals.visit_read, visit=visit)

    async def _record_failure(self, spider: MiningSpider[Any], visit: Visit, error: Exception) -> None:
        if visit.is_recorded or isinstance(error, Postponed):
            return
        if visit.outcome in (Outcome.PENDING, Outcome.OK) and (visit.page or not visit.is_announced):
            visit.set_aside(_reason_of(error))
            visit.discard_page()
        try:
            self._announce(visit)
        finally:
            await spider.recorder.record(visit)

    def _callback_failed(self, failure: Failure, response: Response | Failure | None) -> None:
        """Without an outcome the address would keep its lease, and the crawl would never end."""
        spider, request = self._spider, getattr(response, "request", None)
        assert spider is not None and failure.value is not None
        if request is None:
            spider.session.fail(failure.value)
        elif task := spider.task_of(request):
            visit = Visit(task, request.url)
            is_file = isinstance(response, Response) and not isinstance(response, TextResponse)
            took_file_for_text = is_file and isinstance(failure.value, AttributeError | NotSupported)
            visit.set_aside(NotRead(*_NOT_TEXT) if took_file_for_text else _reason_of(failure.value))
            spider.recorder.record_soon(visit)


async def _run(steps: list[Step], item: Any) -> Any:
    for step in steps:
        if (item := await step.manager.process_item_async(item)) is None:
            raise TypeError(f"{step.name}.process_item must return the item or raise DropItem")
    return item


def _check_is_kept(visit: Visit) -> None:
    if visit.outcome != Outcome.PENDING and visit.page is None:
        raise NotRead(visit.outcome, visit.detail)


def _reason_of(error: BaseException) -> NotRead:
    if isinstance(error, NotRead):
        return error
    if isinstance(error, DropItem):
        return NotRead(Outcome.DROPPED, str(error)[:_MAX_DETAIL])
    return NotRead(Outcome.UNREADABLE, repr(error)[:_MAX_DETAIL])
