"""Commits visits in batches: a page, its new links and its acknowledgement together."""

import asyncio
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection

from webmine.crawling.session import Postponed
from webmine.crawling.spider import MiningSpider
from webmine.items import Visit
from webmine.library.prepare import storable
from webmine.outcomes import Outcome
from webmine.store import pages
from webmine.store.frontier import crawls, queue

_MOST_GATHERING_SECONDS = 0.2


class Recorder:
    """A commit costs far more than a row, so visits gather until half of those in flight are here."""

    def __init__(self, spider: MiningSpider[Any]) -> None:
        self._spider = spider
        self._session = spider.session
        self._waiting: list[Visit] = []
        self._committed: set[int] = set()
        self._lock = asyncio.Lock()
        self._is_enough = asyncio.Event()

    async def record(self, visit: Visit) -> bool:
        """False if it was not stored: the store failed, or the lease has passed to another worker."""
        self._waiting.append(visit)
        if self._has_enough():
            self._is_enough.set()
        async with self._lock:
            if any(waiting is visit for waiting in self._waiting):
                await self._gather()
                batch, self._waiting = self._waiting, []
                await self._commit(batch)
        stored = visit.task.id in self._committed
        self._committed.discard(visit.task.id)
        return stored

    def _has_enough(self) -> bool:
        return 2 * len(self._waiting) >= len(self._session.in_flight)

    async def _gather(self) -> None:
        self._is_enough.clear()
        if not self._has_enough():
            with suppress(TimeoutError):
                await asyncio.wait_for(self._is_enough.wait(), _MOST_GATHERING_SECONDS)

    async def _commit(self, batch: list[Visit]) -> None:
        session = self._session
        try:
            for visit in await session.write(self._save, batch):
                self._committed.add(visit.task.id)
                session.counts[str(visit.outcome)] += 1
                session.crawler.stats.inc_value(f"webmine/outcome/{visit.outcome}")
        except Postponed:
            pass
        except Exception as error:
            session.halt(error)
        for visit in batch:
            session.in_flight.pop(visit.task.id, None)
        session.progressed.set()

    def _save(self, connection: Connection, batch: list[Visit]) -> list[Visit]:
        crawl, collection = self._session.crawl, self._spider.arguments.collection
        held = queue.still_held(connection, self._session.run_id, [visit.task.id for visit in batch])
        visits = [visit for visit in batch if visit.task.id in held]
        self._spider.before_saving(connection, visits)
        page_ids = pages.save_pages(connection, collection, [visit.page for visit in visits if visit.page])
        pages.save_sources(connection, collection, {v.task.url: v.kept_file for v in visits if v.kept_file})
        for url in (visit.url for visit in visits if visit.outcome == Outcome.BLOCKED):
            if unfiltered := pages.find_page(connection, collection, url):
                pages.delete_pages(connection, [unfiltered.id])
        for visit in visits:
            visit.frontier_row |= {"outcome": visit.outcome, "detail": storable(visit.detail) or None}
            if visit.page:
                visit.frontier_row["page_id"] = page_ids[visit.page.url]
        self._spider.after_saving(connection, visits)
        queue.acknowledge(connection, crawl.round, {visit.task.id: visit.frontier_row for visit in visits})
        if spent := sum(visit.spends_budget for visit in visits):
            crawls.spend(connection, crawl.id, spent)
        return visits
