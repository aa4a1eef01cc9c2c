"""What the pipelines share."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from webmine.crawling.spider import MiningSpider


class Pipeline:
    def __init__(self, spider: MiningSpider[Any]) -> None:
        self.spider = spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not isinstance(crawler.spider, MiningSpider):
            raise NotConfigured
        return cls(crawler.spider)
