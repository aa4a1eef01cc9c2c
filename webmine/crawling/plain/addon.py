"""The Scrapy add-on that prepares the crawler for a spider that is not ours, or for `scrapy shell`."""

from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.settings import Settings

from webmine.crawling.components import keep_our_components
from webmine.crawling.current import address_keys, named_hosts
from webmine.crawling.politeness import user_agent
from webmine.crawling.spider import MiningSpider
from webmine.urls import endpoint_of


class PlainSpiderAddon:
    """Names the crawler, and lets it fetch the hosts that the user typed even if they are private."""

    def __init__(self, crawler: Crawler) -> None:
        self._named_hosts, self._keys = named_hosts(crawler), address_keys(crawler)
        self._named_hosts.update(getattr(crawler.spider, "allowed_domains", None) or ())
        crawler.signals.connect(self._name_start_host, signals.request_scheduled)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if isinstance(crawler.spider, MiningSpider):
            raise NotConfigured
        return cls(crawler)

    def update_settings(self, settings: Settings) -> None:
        settings.set("USER_AGENT", user_agent(settings["WEBMINE_CONTACT"]), "addon")
        keep_our_components(settings)  # for `shell` and `parse`, which make their own crawlers

    def _name_start_host(self, request: Request) -> None:
        if not request.meta.get("depth") and not request.meta.get("redirect_urls"):
            self._named_hosts.add(endpoint_of(request.url))
            self._keys.learn([request.url])
