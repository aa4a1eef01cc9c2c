"""What the pipelines share."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from webmine.crawling.current import mining_spider
from webmine.crawling.spider import MiningSpider


class Pipeline:
    def __init__(self, spider: MiningSpider[Any]) -> None:
        self.spider = spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        spider = mining_spider(crawler)
        if spider is None:
            raise NotConfigured
        return cls(spider)


class PagePipeline(Pipeline):
    """A step from cleaning to storage. It gets only pages, whichever priority it is given."""

    takes_pages_only = True
