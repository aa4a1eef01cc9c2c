"""Scrapy's downloader, in which a request that waits for its host takes no other host's place.

Only this file touches private parts of Scrapy: `_contextFactory`, `_pool`, `_enqueue_request` and `_slot`.
"""

import asyncio
import sys
from collections import Counter
from typing import Any

from scrapy import Request
from scrapy.core.downloader import Downloader
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.misc import load_object
from twisted.internet.defer import Deferred

from webmine.crawling.download import LEAST_DELAY, Middleware
from webmine.crawling.download.certificates import VerifyingPolicy, provide_certificate_roots
from webmine.crawling.download.secrets import send_with_keys
from webmine.crawling.politeness import NOT_ASKED
from webmine.crawling.run import address_keys, run_of
from webmine.crawling.session import Postponed
from webmine.outcomes import NotRead, Outcome
from webmine.urls import host_of

_ROOM_A_HOST = 3
_MOST_A_SLOT = 10  # the requests that may wait, for each of CONCURRENT_REQUESTS


class PoliteDownloadHandler(HTTP11DownloadHandler):
    """The last stop before the wire, where every request waits for its host's turn."""

    def __init__(self, crawler: Crawler) -> None:
        provide_certificate_roots()
        super().__init__(crawler)
        if crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
            self._contextFactory = VerifyingPolicy(self._contextFactory)  # type: ignore[assignment]
        self._slots = asyncio.Semaphore(crawler.settings.getint("CONCURRENT_REQUESTS") or sys.maxsize)

    async def download_request(self, request: Request) -> Response:
        run = run_of(self.crawler)
        if run is None:  # scrapy shell or scrapy fetch
            return await super().download_request(request)
        turns, host = run.turns, host_of(request.url)
        # The slot comes second, so that no wait for a host holds one.
        async with turns.turn_at(host, request.meta.get(LEAST_DELAY, 0)) as delay, self._slots:
            if run.is_stopping:
                raise Postponed
            # When a kept connection is reset, Twisted asks again at once, which would break the delay.
            # Scrapy has no setting for that, so a test watches over this private attribute.
            self._pool.retryAutomatically = not delay
            with turns.hanging.watching(host, request):
                async with run.until_cut_off():
                    response = await super().download_request(request)
            response.request = request
            await turns.pause_if_asked(host, response)
        return response


class PoliteDownloader(Downloader):
    """The download handler applies CONCURRENT_REQUESTS, to the requests that are on the wire."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._by_host: Counter[str] = Counter()
        widths = [slot.get("concurrency", 0) for slot in self.per_slot_settings.values()]
        self._room_of_one_host = min(2 * max([self.domain_concurrency, *widths]), self.total_concurrency)
        handlers = crawler.settings.getwithbase("DOWNLOAD_HANDLERS")
        self._is_handler_ours = all(
            issubclass(load_object(handlers[scheme] or object), PoliteDownloadHandler)
            for scheme in ("http", "https")
        )

    def fetch(self, request: Request) -> Deferred[Response | Request]:  # type: ignore[override]
        host = self.get_slot_key(request)
        self._by_host[host] += 1
        return super().fetch(request).addBoth(self._forget, host)

    async def _enqueue_request(self, request: Request) -> Response:
        """Scrapy's step between the last middleware and the download handler, whoever wrote that."""
        send = super()._enqueue_request
        keys = address_keys(self.crawler).at(request.url)
        return await (send_with_keys(request, keys, send) if keys else send(request))

    def _forget(self, result: Any, host: str) -> Any:
        self._by_host[host] -= 1
        if not self._by_host[host]:
            del self._by_host[host]
        return result

    def needs_backout(self) -> bool:
        if not self._is_handler_ours or not self.total_concurrency:
            return super().needs_backout()
        if (run := run_of(self.crawler)) and not run.is_plain:
            return False  # the frontier hands out only what is due
        # A plain spider's requests keep their priority only while they are in the scheduler.
        room = self._room_of_one_host + _ROOM_A_HOST * max(len(self._by_host) - 1, 0)
        return len(self.active) >= min(room, _MOST_A_SLOT * self.total_concurrency)


def widen_scraper(crawler: Crawler, size: int) -> None:
    """Scrapy downloads nothing while the responses that it is working on pass a size."""
    engine = crawler.engine
    assert engine.scraper.slot is not None
    engine.scraper.slot.max_active_size += size
    if engine._slot and not engine._slot.closing:
        engine._slot.nextcall.schedule()


class HangingHostMiddleware(Middleware):
    """Ends a request to a host that hangs, before it would wait in the host's queue."""

    def process_request(self, request: Request) -> None:
        run = run_of(self._crawler)
        is_first_try = "retry_times" not in request.meta and not request.meta.get("dont_obey_robotstxt")
        if run and is_first_try and run.turns.hanging.skips(host_of(request.url)):
            raise NotRead(Outcome.TIMEOUT, NOT_ASKED)
