"""Commits visits in batches: a page, its new links and its acknowledgement together."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from sqlalchemy import Connection

from webmine.crawling.notice_guard import NoticeGuard
from webmine.crawling.session import Postponed, Session
from webmine.crawling.visit import Visit
from webmine.store.frontier import crawls, queue
from webmine.store.prepared import storable

_MOST_GATHERING_SECONDS = 0.2

Saving = Callable[[Connection, list[Visit]], None]  # in the store's thread, and the batch's transaction


class Recorder:
    """A commit costs far more than a row, so visits gather until half of those in flight are here."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.notice_guard = NoticeGuard(session)
        self.before_saving: Saving = lambda connection, visits: None  # the spider's
        self.after_saving = self.before_saving
        self.save_pages: Saving | None = None  # the storage pipeline's
        self._unawaited: set[asyncio.Task[bool]] = set()
        self._waiting: list[Visit] = []
        self._committed: set[int] = set()
        self._lock = asyncio.Lock()
        self._is_enough = asyncio.Event()

    async def record(self, visit: Visit) -> bool:
        """False if it was not stored: the store failed, or the lease has passed to another worker."""
        visit.is_recorded = True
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

    def record_soon(self, visit: Visit) -> None:
        recording = asyncio.ensure_future(self.record(visit))
        self._unawaited.add(recording)
        recording.add_done_callback(self._unawaited.discard)

    async def flush(self) -> None:
        """Wait for the visits given to `record_soon`."""
        await asyncio.gather(*self._unawaited)

    def _has_enough(self) -> bool:
        return 2 * len(self._waiting) >= len(self._session.in_flight) - len(self._session.awaiting_ocr)

    async def _gather(self) -> None:
        self._is_enough.clear()
        if not self._has_enough():
            with suppress(TimeoutError):
                await asyncio.wait_for(self._is_enough.wait(), _MOST_GATHERING_SECONDS)

    async def _commit(self, batch: list[Visit]) -> None:
        session = self._session
        with session.halting_on_error():
            for visit in await session.write(self._save, batch):
                self._committed.add(visit.task.id)
                session.counts[str(visit.outcome)] += 1
                session.crawler.stats.inc_value(f"webmine/outcome/{visit.outcome}")
        for visit in batch:
            session.in_flight.pop(visit.task.id, None)
        session.progressed.set()

    def _save(self, connection: Connection, batch: list[Visit]) -> list[Visit]:
        crawl = self._session.crawl
        row_ids = self._row_ids(connection, batch)
        visits = [visit for visit in batch if visit.task.id in row_ids]
        doubtful = self.notice_guard.find_doubtful(connection, visits) if self.save_pages else {}
        self.before_saving(connection, visits)
        if self.save_pages:
            self.save_pages(connection, visits)
        for visit in visits:
            visit.frontier_row |= {"outcome": visit.outcome, "detail": storable(visit.detail) or None}
        self.after_saving(connection, visits)
        by_row = {row_ids[visit.task.id]: visit for visit in visits}
        rows = {row_id: visit.frontier_row for row_id, visit in by_row.items()}
        queue.acknowledge(
            connection, crawl.round, rows | self.notice_guard.hold(connection, by_row, doubtful)
        )
        if spent := sum(visit.spends_budget for visit in visits):
            crawls.spend(connection, crawl.id, spent)
        return visits

    def _row_ids(self, connection: Connection, batch: list[Visit]) -> dict[int, int]:
        """The frontier's row for each task that is still this run's to acknowledge."""
        held = queue.still_held(connection, self._session.run_id, [visit.task.id for visit in batch])
        return {task_id: task_id for task_id in held}


class UnleasedRecorder(Recorder):
    """For a plain spider, whose addresses enter the frontier only when they have an outcome."""

    async def flush(self) -> None:
        """`scrapy parse --pipelines` does not wait for its items either."""
        await super().flush()
        with suppress(Postponed):
            while self._session.in_flight:
                await self._session.sleep(_MOST_GATHERING_SECONDS)

    def _row_ids(self, connection: Connection, batch: list[Visit]) -> dict[int, int]:
        crawl_id, urls = self._session.crawl.id, [visit.task.url for visit in batch]
        queue.add(connection, crawl_id, map(queue.NewTask, urls))
        ids = dict(queue.look_up(connection, crawl_id, urls, "url", "id"))
        return {visit.task.id: ids[visit.task.url] for visit in batch}
