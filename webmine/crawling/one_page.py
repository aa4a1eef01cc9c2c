"""Fetch one page as a crawl would, under the same rules and limits, and keep nothing."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings
from sqlalchemy import Connection

from webmine.crawling.arguments import Arguments, argument, web_address
from webmine.crawling.spider import MiningSpider
from webmine.errors import WebmineError
from webmine.items import Visit
from webmine.outcomes import ADVICE, Outcome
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


@dataclass(frozen=True, kw_only=True)
class _PageArguments(Arguments):
    url: str = argument(web_address)


class _PageSpider(MiningSpider[_PageArguments]):
    name = "page"
    arguments_class = _PageArguments
    visit: Visit | None = None

    def configure(self) -> None:
        self.name_hosts([self.arguments.url])

    def identity(self) -> list[Any]:
        return []

    def begin_round(self, connection: Connection, crawl_id: int) -> None:
        """Its store is new, so there is no earlier round."""

    async def seed(self) -> None:
        await self.add_tasks([NewTask(self.arguments.url)])

    def process_visit(self, visit: Visit) -> None:
        self.visit = visit


def fetch_page(url: str) -> Fetched:
    """Raises WebmineError with the reason. It runs Scrapy's reactor, so a process can call it only once."""
    settings = Settings()
    settings.setmodule("webmine.settings")
    with tempfile.TemporaryDirectory(prefix="webmine-") as folder:
        scratch = {"WEBMINE_DIR": folder, "WEBMINE_DB": f"sqlite:///{Path(folder, 'page.db')}"}
        settings.update(scratch | {"ITEM_PIPELINES": _PIPELINES, "LOG_LEVEL": "ERROR"})
        process = AsyncCrawlerProcess(settings)
        crawler = process.create_crawler(_PageSpider)
        crawling = process.crawl(crawler, url=url)
        process.start()
    if crawling.done():
        crawling.result()
    spider = crawler.spider
    assert isinstance(spider, _PageSpider)
    if (visit := spider.visit) is None:
        raise WebmineError(spider.session.failure or "Stopped before the page was fetched.")
    if visit.outcome not in _SHOWABLE:
        reason = f"{visit.outcome}: {visit.detail}" if visit.detail else visit.outcome
        advice = ADVICE.get(visit.outcome, "Check the address.")
        raise WebmineError(without_secrets(f"{url} was not read ({reason}). {advice}"))
    return Fetched(visit.url, visit.body, visit.headers.get("content-type", "").partition("\n")[0])
