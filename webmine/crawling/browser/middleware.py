"""Serves scrapy-selenium's requests, in place of its own middleware."""

import sys
from typing import TYPE_CHECKING, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

if TYPE_CHECKING:
    from webmine.crawling.browser.pool import BrowserPool


class BrowserMiddleware:
    """A download handler may not ask the downloader for more: it holds a slot that its requests wait for.

    So the page is rendered here, and each request that it makes goes on to the download handler by itself.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._pool: BrowserPool | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> Response | None:
        # Whoever made a SeleniumRequest has imported its module. Other crawls need not pay for that.
        package = sys.modules.get("scrapy_selenium")
        if package is None or not isinstance(request, package.SeleniumRequest):
            return None
        request.meta.update(dont_retry=True, dont_redirect=True, dont_cache=True)  # its parts had all that
        if self._pool is None:
            from webmine.crawling.browser.pool import BrowserPool

            self._pool = BrowserPool(self._crawler)
            self._crawler.signals.connect(self._pool.close, signals.spider_closed)
        return await self._pool.render(request)
