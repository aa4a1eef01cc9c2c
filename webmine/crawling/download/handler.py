"""The last stop before the wire, where every request waits for its host's turn."""

import asyncio
import sys

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response

from webmine.crawling.download.certificates import VerifyingPolicy, provide_certificate_roots
from webmine.crawling.run import run_of
from webmine.crawling.session import Postponed
from webmine.urls import host_of

LEAST_DELAY = "least_delay"  # a meta key: the seconds that a service asks for between requests


class PoliteDownloadHandler(HTTP11DownloadHandler):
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
                response = await super().download_request(request)
            response.request = request
            await turns.pause_if_asked(host, response)
        return response
