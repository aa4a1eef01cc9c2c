"""Fetch single pages as a crawl would, under the same rules and limits, and keep nothing."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from webmine.crawling.arguments import Arguments, web_address
from webmine.crawling.spider import MiningSpider
from webmine.crawling.visit import Visit
from webmine.errors import WebmineError
from webmine.outcomes import ADVICE, NotRead, Outcome
from webmine.store.frontier.queue import NewTask
from webmine.urls import without_secrets

# A crawl would not keep these, but there is a page to show.
_SHOWABLE = (Outcome.OK, Outcome.NOINDEX, Outcome.NO_TEXT)
_URLS = "PAGE_SPIDER_URLS"
_PIPELINES = {
    "webmine.pipelines.cleaning.CleaningPipeline": 100,
    "webmine.pipelines.storage.StoragePipeline": 400,
}


class Fetched(NamedTuple):
    url: str  # after any redirects
    body: bytes
    content_type: str


class _PageSpider(MiningSpider[Arguments]):
    name = "page"
    arguments_class = Arguments
    urls: list[str]
    visits: dict[str, Visit]

    def configure(self) -> None:
        self.urls, self.visits = self.crawler.settings.getlist(_URLS), {}
        self.name_hosts(self.urls)
        self.run.keys.learn(self.urls)

    async def seed(self) -> None:
        await self.add_tasks([NewTask(url) for url in self.urls])

    def process_visit(self, visit: Visit) -> None:
        self.visits[visit.task.url] = visit


def fetch_page(url: str) -> Fetched:
    """Raises WebmineError with the reason. A process can call it only once, as with fetch_pages."""
    if isinstance(page := fetch_pages([url])[url], NotRead):
        advice = ADVICE.get(page.outcome, "Check the address.")
        raise WebmineError(without_secrets(f"{url} was not read ({page})."), advice)
    return page


def fetch_pages(given: list[str]) -> dict[str, Fetched | NotRead]:
    """Each page, or why there is none. It runs Scrapy's reactor, so a process can call it only once."""
    pages: dict[str, Fetched | NotRead] = {}
    urls = {}
    for address in given:
        try:
            urls[address] = web_address(address.strip())
        except ValueError as wanted:
            pages[address] = NotRead(Outcome.BAD_ADDRESS, f"it must be {wanted}")
    visits = _visit(list(urls.values())) if urls else {}
    for address, url in urls.items():
        visit = visits[url]
        if visit.outcome in _SHOWABLE:
            pages[address] = Fetched(visit.url, visit.body, visit.content_type)
        else:
            pages[address] = NotRead(visit.outcome, without_secrets(visit.detail))
    return pages


def _visit(urls: list[str]) -> dict[str, Visit]:
    settings = Settings()
    settings.setmodule("webmine.settings")
    with tempfile.TemporaryDirectory(prefix="webmine-") as folder:
        scratch = {"WEBMINE_DIR": folder, "WEBMINE_DB": f"sqlite:///{Path(folder, 'page.db')}"}
        settings.update(scratch | {"ITEM_PIPELINES": _PIPELINES, "LOG_LEVEL": "ERROR", _URLS: urls})
        process = AsyncCrawlerProcess(settings)
        crawler = process.create_crawler(_PageSpider)
        crawling = process.crawl(crawler)
        process.start()
    if crawling.done():
        crawling.result()
    spider = crawler.spider
    assert isinstance(spider, _PageSpider)
    if set(urls) - spider.visits.keys():
        raise WebmineError(spider.run.failure or "Stopped before the page was fetched.")
    return spider.visits
