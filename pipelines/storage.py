"""Store and index each page as it is when it gets here."""

from scrapy.exceptions import DropItem
from sqlalchemy import Connection

from webmine.crawling.preparing import prepare
from webmine.crawling.run import Run
from webmine.crawling.steps import PagePipeline
from webmine.crawling.visit import Visit
from webmine.outcomes import Outcome
from webmine.store import pages
from webmine.store.saving import erase_pages, save_crawled_pages


class StoragePipeline(PagePipeline):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        # Pages are saved in the transaction that acknowledges their addresses, so that a crash loses none.
        run.recorder.save_pages = self._save

    async def process_page(self, visit: Visit) -> None:
        await prepare(visit, self.run)
        if not await self.run.recorder.record(visit) or visit.prepared is None:
            raise DropItem(f"{visit.outcome}: {visit.task.url}")

    def _save(self, connection: Connection, visits: list[Visit]) -> None:
        collection = self.run.collection.name
        for visit in visits:
            visit.deletes_page |= visit.outcome == Outcome.BLOCKED
        visits = [visit for visit in visits if not visit.is_held]
        read = [visit.prepared for visit in visits if visit.prepared]
        page_ids = save_crawled_pages(connection, collection, self.run.crawl.id, read)
        pages.save_sources(connection, collection, {v.task.url: v.kept_file for v in visits if v.kept_file})
        for visit in visits:
            if visit.prepared:
                visit.frontier_row["page_id"] = page_ids[visit.url]
            elif visit.deletes_page and (page_id := self._stored_id(connection, visit)):
                erase_pages(connection, [page_id])

    def _stored_id(self, connection: Connection, visit: Visit) -> int | None:
        if visit.outcome != Outcome.BLOCKED:
            return visit.task.page_id
        old = pages.find_page(connection, self.run.collection.name, visit.url)
        return old.id if old else None
