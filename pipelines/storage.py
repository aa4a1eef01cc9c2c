"""Store and index each page as it is when it gets here."""

from typing import Any

from scrapy.exceptions import DropItem
from sqlalchemy import Connection

from webmine.crawling.processing import signals
from webmine.crawling.processing.edits import apply_edits
from webmine.crawling.spider import MiningSpider
from webmine.features.changes import save_crawled_pages
from webmine.features.housekeeping import erase_pages
from webmine.items import PageInProgress, Visit
from webmine.outcomes import Outcome
from webmine.store import pages

from .base import PagePipeline


class StoragePipeline(PagePipeline):
    def __init__(self, spider: MiningSpider[Any]) -> None:
        super().__init__(spider)
        self._pool, self._recorder = spider.pool, spider.recorder
        self._collection = spider.arguments.collection
        spider.session.stores_pages = True
        # Pages are saved in the transaction that acknowledges their addresses, so that a crash loses none.
        spider.crawler.signals.connect(self._save, signals.saving)

    async def process_item(self, item: PageInProgress) -> PageInProgress:
        await apply_edits(item, self._pool)
        visit = item.visit
        if not await self._recorder.record(visit) or visit.page is None:
            raise DropItem(f"{visit.outcome}: {visit.task.url}")
        return item

    def _save(self, connection: Connection, visits: list[Visit]) -> None:
        collection = self._collection
        for visit in visits:
            visit.deletes_page |= visit.outcome == Outcome.BLOCKED
        visits = [visit for visit in visits if not visit.is_held]
        read = [visit.page for visit in visits if visit.page]
        page_ids = save_crawled_pages(connection, collection, self.spider.session.crawl.id, read)
        pages.save_sources(connection, collection, {v.task.url: v.kept_file for v in visits if v.kept_file})
        for visit in visits:
            if visit.page:
                visit.frontier_row["page_id"] = page_ids[visit.page.url]
            elif visit.deletes_page and (page_id := self._stored_id(connection, visit)):
                erase_pages(connection, [page_id])

    def _stored_id(self, connection: Connection, visit: Visit) -> int | None:
        if visit.outcome != Outcome.BLOCKED:
            return visit.task.page_id
        old = pages.find_page(connection, self._collection, visit.url)
        return old.id if old else None
