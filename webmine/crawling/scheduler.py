"""Scrapy's scheduler over the frontier in the store. Only leased addresses are held in memory."""

import asyncio
import contextlib
import time
from collections import Counter, deque
from collections.abc import Callable
from typing import Any

from scrapy import Request, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from sqlalchemy import Connection

from webmine.crawling.plain.scheduler import PlainScheduler
from webmine.crawling.session import Postponed
from webmine.crawling.spider import MiningSpider
from webmine.store import runs
from webmine.store.frontier import crawls, hosts, queue
from webmine.store.frontier.queue import State, Task

_POLL_SECONDS = 0.2
_HEARTBEAT_SECONDS = 1.0
_IN_FLIGHT_AT_SLOW_HOST = 2  # one on the wire and one ready
_COUNTED_AHEAD = 20_000


class FrontierScheduler(BaseScheduler):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._ready: deque[Request] = deque()  # leased requests, with their retries and redirects
        self._feeding: asyncio.Task[None] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> BaseScheduler:  # type: ignore[override]
        if not isinstance(crawler.spider, MiningSpider):
            return PlainScheduler.from_crawler(crawler)
        scheduler = cls(crawler)
        crawler.signals.connect(scheduler._start_feeding, signals.engine_started)
        return scheduler

    def has_pending_requests(self) -> bool:
        return bool(self._ready) or self._feeding is not None

    def enqueue_request(self, request: Request) -> bool:
        self._ready.append(request)
        return True

    def next_request(self) -> Request | None:
        return self._ready.popleft() if self._ready else None

    def close(self, reason: str) -> None:
        if self._feeding is not None:
            self._feeder.is_wanted = False

    def _start_feeding(self, sender: Any) -> None:
        self._feeder = _Feeder(self._crawler, sender.spider)
        self._feeding = asyncio.ensure_future(self._feeder.run())


class _Feeder:
    """Leases addresses as room comes free, keeps the run's heartbeat, and sees when the crawl is over."""

    def __init__(self, crawler: Crawler, spider: MiningSpider[Any]) -> None:
        self._crawler = crawler
        self._spider = spider
        self._session = spider.session
        self._beat_at = 0.0
        self.is_wanted = True

    async def run(self) -> None:
        session = self._session
        try:
            while self.is_wanted and not session.is_stopping and not session.is_complete:
                session.progressed.clear()
                await self._step()
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(session.progressed.wait(), _POLL_SECONDS)
        except Postponed:
            pass
        except Exception as error:
            session.halt(error)
        if self.is_wanted and self._crawler.crawling:
            await self._crawler.engine.close_spider_async(
                reason="finished" if session.is_complete else "failed"
            )

    async def _step(self) -> None:
        session, spider = self._session, self._spider
        is_beat = time.monotonic() - self._beat_at > _HEARTBEAT_SECONDS
        if is_beat:
            await self._beat()
        was_seeding = spider.is_seeding
        room = spider.most_in_flight() - len(session.in_flight)
        if room > 0 and (spider.fetches_while_seeding or not was_seeding):
            for task in await session.write(self._lease, room, self._room_by_host(), is_beat):
                session.in_flight[task.id] = task
                if self.is_wanted and not session.is_stopping:
                    self._crawler.engine.crawl(spider.request_for(task))
        if not session.in_flight and not was_seeding:
            session.is_complete, session.is_closer = await session.write(self._close_if_over)
            if session.is_complete:
                session.progressed.set()

    def _room_by_host(self) -> Callable[[str], int]:
        busy = Counter(task.host for task in self._session.in_flight.values())
        usual = 2 * self._crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        turns, spider = self._spider.turns, self._spider
        known: dict[str, int] = {}

        def room_at(host: str) -> int:
            if host not in known:
                most = _IN_FLIGHT_AT_SLOW_HOST if turns.delay_at(host) else usual
                if (allowed := spider.room_at(host)) is not None:
                    most = min(most, allowed)
                known[host] = 0 if turns.pause_left(host) > _POLL_SECONDS else most - busy[host]
            return known[host]

        return room_at

    def _lease(
        self, connection: Connection, wanted: int, room_at: Callable[[str], int], look_far: bool
    ) -> list[Task]:
        crawl_id, max_pages = self._session.crawl.id, self._spider.max_pages
        if max_pages is not None:
            wanted = min(wanted, crawls.unclaimed_budget(connection, crawl_id, max_pages))
        return queue.lease(connection, crawl_id, self._session.run_id, wanted, room_at, look_far)

    def _close_if_over(self, connection: Connection) -> tuple[bool, bool]:
        session = self._session
        if crawls.has_work(connection, session.crawl, self._spider.max_pages):
            return False, False
        # A run whose seeding failed leaves the crawl open, for the next run to complete.
        return True, bool(session.failure) or crawls.claim_closing(connection, session.crawl, session.run_id)

    async def _beat(self) -> None:
        session = self._session
        pauses = await session.write(self._report, list(session.in_flight), dict(session.counts))
        for host, seconds in pauses.items():
            self._spider.turns.note_pause(host, seconds)
        self._beat_at = time.monotonic()

    def _report(self, connection: Connection, held: list[int], counts: dict[str, int]) -> dict[str, float]:
        session, max_pages = self._session, self._spider.max_pages
        crawl_id = session.crawl.id
        left = queue.count(connection, crawl_id, State.WAITING, State.LEASED, at_most=_COUNTED_AHEAD)
        if max_pages is not None:
            left = min(left, max_pages - crawls.spent(connection, crawl_id))
        session.expected = sum(counts.values()) + left
        runs.update_run(connection, session.run_id, runs.Status.RUNNING, counts=counts, remaining=left)
        runs.release_dead_runs(connection, self._crawler.settings.getfloat("WEBMINE_LEASE_SECONDS"))
        # A lease can be committed just as the connection breaks, and so never reach us.
        queue.release(connection, crawl_id, session.run_id, keep=held)
        return hosts.pauses(connection)
