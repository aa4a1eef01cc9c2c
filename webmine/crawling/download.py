"""The last stop before the wire, where every request waits for its host's turn."""

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.http import Response

from webmine.urls import host_of

LEAST_DELAY = "least_delay"  # a meta key: the seconds that a service asks for between requests


class PoliteDownloadHandler(HTTP11DownloadHandler):
    async def download_request(self, request: Request) -> Response:
        turns = getattr(self.crawler.spider, "turns", None)
        if turns is None:  # scrapy shell or scrapy fetch
            return await super().download_request(request)
        host = host_of(request.url)
        async with turns.turn_at(host, request.meta.get(LEAST_DELAY, 0)) as delay:
            # When a kept connection is reset, Twisted asks again at once, which would break the delay.
            self._pool.retryAutomatically = not delay
            response = await super().download_request(request)
            response.request = request
            await turns.heed(host, response)
        return response
