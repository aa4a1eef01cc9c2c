"""The download itself, and the cookies, logins and redirects that go with a request."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from webmine.crawling.failures import explain
from webmine.crawling.session import Postponed
from webmine.errors import WebmineError

LEAST_DELAY = "least_delay"  # a meta key: the seconds that a service asks for between requests


class Middleware:
    switch = ""  # the setting that can turn it off

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if cls.switch and not crawler.settings.getbool(cls.switch):
            raise NotConfigured
        return cls(crawler)


async def download(crawler: Crawler, request: Request) -> Response:
    """Through all the middlewares, but past the queue. A failure is raised as NotRead."""
    try:
        return await crawler.engine.download_async(request)
    except (Postponed, WebmineError):
        raise
    except Exception as error:
        raise explain(error) from None
