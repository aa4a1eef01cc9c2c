"""Every page of a site, or of several, nearest the start first."""

from dataclasses import dataclass
from typing import Any

from scrapy import Request

from webmine.crawling.addresses import STAY_ON
from webmine.crawling.arguments import argument
from webmine.crawling.links.following import FollowingArguments, FollowingSpider
from webmine.crawling.workers.page_work import ReadingOptions
from webmine.library.files.examples import split_addresses
from webmine.store.frontier.queue import Task
from webmine.urls import keys_of, site_key


@dataclass(frozen=True, kw_only=True)
class SiteArguments(FollowingArguments):
    url: list[str] = argument(split_addresses)


class SiteSpider(FollowingSpider[SiteArguments]):
    name = "site"
    arguments_class = SiteArguments
    reading_options = ReadingOptions(links=True)

    def configure(self) -> None:
        super().configure()
        self.name_hosts(self.arguments.url)
        self._sites = set(map(site_key, self.arguments.url))

    def identity(self) -> list[Any]:
        return [keys_of(self.arguments.url), *super().identity()]

    async def seed(self) -> None:
        # A sitemap lists pages at any depth.
        await self.start_from(self.arguments.url, cost=0, with_listed_sitemaps=self.arguments.depth is None)

    def is_within_bounds(self, url: str) -> bool:
        return site_key(url) in self._sites

    def request_for(self, task: Task) -> Request:
        request = super().request_for(task)
        request.meta[STAY_ON] = self.is_within_bounds
        return request
