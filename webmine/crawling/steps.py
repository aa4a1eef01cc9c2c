"""What makes a pipeline a step of a page's way: whatever it does, the page's address gets an outcome."""

from typing import Any, ClassVar, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, NotConfigured
from scrapy.pipelines import ItemPipelineManager
from scrapy.utils.misc import build_from_crawler

from webmine.crawling.preparing import prepare
from webmine.crawling.run import Run, run_of
from webmine.crawling.session import Postponed
from webmine.crawling.visit import Visit
from webmine.outcomes import NotRead, Outcome

CLEANING, STORAGE = 100, 400  # the priorities between which pipelines get only pages
_EDITABLE = ("url", "title", "published", "text", "fields")


class Pipeline:
    def __init__(self, run: Run) -> None:
        self.run = run

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if (run := run_of(crawler)) is None:
            raise NotConfigured
        return cls(run)


class PagePipeline(Pipeline):
    """A step from cleaning to storage. It gets only pages that were read; other items pass it by."""

    follows_cleaning = True

    async def process_page(self, visit: Visit) -> None:
        """Change the page in place. Raises NotRead or DropItem for one that is not to be kept."""
        raise NotImplementedError

    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, Visit):
            return item
        try:
            _check_is_kept(item)
            if self.follows_cleaning and item.text and not item.is_announced:
                await prepare(item, self.run)
                self.run.announce(item)
                _check_is_kept(item)
            await self.process_page(item)
        except Exception as error:
            await self.run.record_failure(item, error)
            if isinstance(error, NotRead | Postponed):
                raise DropItem(f"{item.outcome}: {item.task.url}") from None
            raise
        return item


class UsersStep(PagePipeline):
    """Stands in for a user's pipeline. A manager of its own calls that as Scrapy would."""

    pipeline: ClassVar[type]

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._manager = ItemPipelineManager(
            build_from_crawler(self.pipeline, run.crawler), crawler=run.crawler
        )
        self.open_spider = self._manager.open_spider_async
        self.close_spider = self._manager.close_spider_async

    async def process_page(self, visit: Visit) -> None:
        await self.call(visit)

    async def call(self, item: Any) -> Any:
        """A page takes the values of an item that is returned in its place."""
        returned = await self._manager.process_item_async(item)
        if returned is None or (isinstance(item, Visit) and not ItemAdapter.is_item(returned)):
            raise TypeError(f"{self.pipeline.__name__}.process_item must return the item or raise DropItem")
        if returned is item or not isinstance(item, Visit):
            return returned
        page, values = ItemAdapter(item), ItemAdapter(returned)
        page.update({name: values[name] for name in _EDITABLE if name in values})
        item.fields = {**(item.fields or {}), **{name: values[name] for name in values if name not in page}}
        return item


class UsersEarlyStep(UsersStep):
    """One before cleaning, which gets the spider's items as they are."""

    async def process_item(self, item: Any) -> Any:
        try:
            return await self.call(item)
        except Exception as error:
            if visit := self.run.visit_for(item):
                await self.run.record_failure(visit, error)
            raise


class WithoutStorage(PagePipeline):
    """The last step where storage is switched off or replaced. It records the outcome, and no page."""

    async def process_page(self, visit: Visit) -> None:
        if not visit.is_recorded:
            await prepare(visit, self.run)
            visit.discard_page()
            await self.run.recorder.record(visit)


def _check_is_kept(visit: Visit) -> None:
    if visit.outcome != Outcome.PENDING and visit.prepared is None:
        raise NotRead(visit.outcome, visit.detail)
