"""Fetch single pages as a crawl would, under the same rules and limits, and keep nothing."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from webmine.crawling.arguments import Arguments, web_address
from webmine.crawling.run import run_of
from webmine.crawling.spider import MiningSpider
from webmine.crawling.visit import Visit
from webmine.errors import WebmineError
from webmine.outcomes import ADVICE, NotRead, Outcome
from webmine.store.frontier.queue import NewTask
from webmine.urls import without_secrets

# A crawl would not keep these, but there is a page to show.
_SHOWABLE = (Outcome.OK, Outcome.NOINDEX, Outcome.NO_TEXT)
_PIPELINES = {
    "webmine.pipelines.cleaning.CleaningPipeline": 100,
    "webmine.pipelines.storage.StoragePipeline": 400,
}


class Fetched(NamedTuple):
    url: str  # after any redirects
    body: bytes
    content_type: str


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
    visits: dict[str, Visit] = {}

    class PageSpider(MiningSpider[Arguments]):
        name = "page"
        arguments_class = Arguments

        def configure(self) -> None:
            self.name_hosts(urls)
            self.run.keys.learn(urls)
            self.run.on_visit.append(lambda visit: visits.update({visit.task.url: visit}))

        async def seed(self) -> None:
            await self.add_tasks([NewTask(url) for url in urls])

    settings = Settings()
    settings.setmodule("webmine.settings")
    with tempfile.TemporaryDirectory(prefix="webmine-") as folder:
        scratch = {"WEBMINE_DIR": folder, "WEBMINE_DB": f"sqlite:///{Path(folder, 'page.db')}"}
        settings.update(scratch | {"ITEM_PIPELINES": _PIPELINES, "LOG_LEVEL": "ERROR"})
        process = AsyncCrawlerProcess(settings)
        crawler = process.create_crawler(PageSpider)
        crawling = process.crawl(crawler)
        process.start()
    if crawling.done():
        crawling.result()
    if set(urls) - visits.keys():
        run = run_of(crawler)
        raise WebmineError((run and run.failure) or "Stopped before the page was fetched.")
    return visits
