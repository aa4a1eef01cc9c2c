"""Scrapy's scheduler over the frontier in the store. Only leased addresses are held in memory."""

import asyncio
import contextlib
import math
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from functools import cache
from typing import Any

from scrapy import Request, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from sqlalchemy import Connection

from webmine.crawling.plain.scheduler import PlainScheduler
from webmine.crawling.politeness import NOT_ASKED
from webmine.crawling.run import TASK
from webmine.crawling.spider import MiningSpider
from webmine.store import runs
from webmine.store.frontier import crawls, hosts, queue
from webmine.store.frontier.queue import State, Task

_POLL_SECONDS = 0.2
_HEARTBEAT_SECONDS = 1.0
_LEASE_AHEAD = 0.5  # an address is leased so many seconds before its host is due
_STALLED_SECONDS = 5.0
_COUNTED_AHEAD = 20_000


class FrontierScheduler(BaseScheduler):
    """Leases addresses as their hosts come due, keeps the run's heartbeat, and sees the crawl's end."""

    def __init__(self, spider: MiningSpider[Any]) -> None:
        self._crawler, self._spider, self._run = spider.crawler, spider, spider.run
        self._ready: deque[Request] = deque()  # leased requests, with their retries and redirects
        self._leased_at: dict[int, float] = {}
        self._beat_at = 0.0
        self._feeding: asyncio.Task[None] | None = None
        self._is_open = True
        spider.crawler.signals.connect(self._start_feeding, signals.engine_started)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> BaseScheduler:  # type: ignore[override]
        spider = crawler.spider
        return cls(spider) if isinstance(spider, MiningSpider) else PlainScheduler.from_crawler(crawler)

    def has_pending_requests(self) -> bool:
        return bool(self._ready) or self._feeding is not None

    def enqueue_request(self, request: Request) -> bool:
        self._ready.append(request)
        return True

    def next_request(self) -> Request | None:
        return self._ready.popleft() if self._ready else None

    def close(self, reason: str) -> None:
        self._is_open = False

    def _start_feeding(self) -> None:
        self._feeding = asyncio.ensure_future(self._feed())

    async def _feed(self) -> None:
        run = self._run
        with run.halting_on_error():
            while self._is_open and not run.is_stopping and not run.is_complete:
                run.progressed.clear()
                await self._step()
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(run.progressed.wait(), _POLL_SECONDS)
        if self._is_open and self._crawler.crawling:
            await self._crawler.engine.close_spider_async(reason="finished" if run.is_complete else "failed")

    async def _step(self) -> None:
        run, spider = self._run, self._spider
        if time.monotonic() - self._beat_at > _HEARTBEAT_SECONDS:
            await self._beat()
        was_seeding = spider.is_seeding
        requests = (*self._ready, *self._crawler.engine.downloader.active)
        unanswered = [request.meta[TASK] for request in requests if TASK in request.meta]
        stalled = self._stalled(unanswered) | run.awaiting_ocr.keys()
        room = spider.most_in_flight() + len(stalled) - len(run.in_flight)
        if room > 0 and (spider.fetches_while_seeding or not was_seeding):
            awaited = [task for task in run.in_flight.values() if task.id not in stalled]
            for task in await run.write(self._lease, room, self._room_by_host(unanswered), awaited):
                run.in_flight[task.id], self._leased_at[task.id] = task, time.monotonic()
                if self._is_open and not run.is_stopping:
                    self._crawler.engine.crawl(spider.request_for(task))
        if run.in_flight:
            return
        if recovered := run.turns.hanging.take_recovered():
            await run.write(crawls.retry_at_hosts, run.crawl.id, recovered, NOT_ASKED)
        elif not was_seeding:
            run.is_complete, run.is_closer = await run.write(self._close_if_over)
            if run.is_complete:
                run.progressed.set()

    def _stalled(self, unanswered: list[Task]) -> set[int]:
        """Return the ids of addresses that have waited so long that others should not wait for them."""
        self._leased_at = {task.id: self._leased_at.get(task.id, time.monotonic()) for task in unanswered}
        long_ago = time.monotonic() - _STALLED_SECONDS
        stalled = [task_id for task_id, at in self._leased_at.items() if at < long_ago]
        return set(stalled[: self._crawler.settings.getint("CONCURRENT_REQUESTS")])

    def _room_by_host(self, unanswered: list[Task]) -> Callable[[str], int]:
        tasks, aside = self._run.in_flight.values(), self._run.awaiting_ocr
        in_flight = Counter(task.host for task in tasks if task.id not in aside)
        asked = Counter(task.host for task in unanswered)
        most = 2 * self._crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        turns = self._run.turns

        def room_at(host: str) -> int:
            room, delay = most - in_flight[host], turns.delay_at(host)
            if to_skip := turns.hanging.left_to_skip(host):
                return min(room, to_skip)
            if turns.due_in(host) > _LEASE_AHEAD:
                return 0
            if delay:  # a short delay leaves no time to lease the next address after the answer
                return min(room, (1 if delay >= _LEASE_AHEAD else 2) - asked[host])
            return room

        return room_at

    def _lease(
        self, connection: Connection, wanted: int, room_at: Callable[[str], int], awaited: list[Task]
    ) -> list[Task]:
        crawl_id, spider = self._run.crawl.id, self._spider
        if spider.max_pages is not None:
            wanted = min(wanted, crawls.unclaimed_budget(connection, crawl_id, spider.max_pages))

        @cache
        def allowed_at(host: str) -> int:
            room = room_at(host)
            allowed = spider.room_at(connection, host) if room > 0 else None
            return room if allowed is None else min(room, allowed)

        limits: dict[str, float] = defaultdict(lambda: math.inf)
        for task in awaited:
            limits[task.host] = min(limits[task.host], spider.cost_limit(task.cost))

        def is_in_turn(host: str, cost: float) -> bool:
            limits[host] = min(limits[host], spider.cost_limit(cost))
            return cost <= limits[host]

        return queue.lease(connection, crawl_id, self._run.run_id, wanted, allowed_at, is_in_turn)

    def _close_if_over(self, connection: Connection) -> tuple[bool, bool]:
        run = self._run
        if crawls.has_work(connection, run.crawl, self._spider.max_pages):
            return False, False
        # A run whose seeding failed leaves the crawl open, for the next run to complete.
        return True, bool(run.failure) or crawls.claim_closing(connection, run.crawl, run.run_id)

    async def _beat(self) -> None:
        run = self._run
        pauses = await run.write(self._report, list(run.in_flight), dict(run.counts))
        for host, seconds in pauses.items():
            self._run.turns.note_pause(host, seconds)
        self._beat_at = time.monotonic()

    def _report(self, connection: Connection, held: list[int], counts: dict[str, int]) -> dict[str, float]:
        run, max_pages = self._run, self._spider.max_pages
        crawl_id = run.crawl.id
        left = queue.count(connection, crawl_id, State.WAITING, State.LEASED, at_most=_COUNTED_AHEAD)
        if max_pages is not None:
            left = min(left, max_pages - crawls.spent(connection, crawl_id))
        run.expected = sum(counts.values()) + left
        runs.update_run(connection, run.run_id, runs.Status.RUNNING, counts=counts, remaining=left)
        runs.release_dead_runs(connection, self._crawler.settings.getfloat("WEBMINE_LEASE_SECONDS"))
        # A lease can be committed just as the connection breaks, and so never reach us.
        queue.release(connection, crawl_id, run.run_id, keep=held)
        return hosts.pauses(connection)
