"""Every page of one site, nearest the start first."""

from dataclasses import dataclass
from typing import Any

from scrapy import Request

from webmine.crawling.addresses import STAY_ON
from webmine.crawling.arguments import argument, web_address
from webmine.crawling.following import FollowingArguments, FollowingSpider
from webmine.crawling.page_work import ReadingOptions
from webmine.store.queue import Task
from webmine.urls import is_same_site


@dataclass(frozen=True, kw_only=True)
class SiteArguments(FollowingArguments):
    url: str = argument(web_address)


class SiteSpider(FollowingSpider[SiteArguments]):
    name = "site"
    arguments_class = SiteArguments
    reading_options = ReadingOptions(links=True)

    def configure(self) -> None:
        super().configure()
        self.name_hosts([self.arguments.url])

    def identity(self) -> list[Any]:
        return [self.arguments.url, *super().identity()]

    async def seed(self) -> None:
        # A sitemap lists pages at any depth.
        await self.start_from([self.arguments.url], cost=0, with_listed_sitemaps=self.arguments.depth is None)

    def is_within_bounds(self, url: str) -> bool:
        return is_same_site(url, self.arguments.url)

    def request_for(self, task: Task) -> Request:
        request = super().request_for(task)
        request.meta[STAY_ON] = self.arguments.url
        return request
