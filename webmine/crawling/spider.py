"""What webmine's own spiders share. A spider says what to fetch; the frontier and pipelines do the rest."""

import math
from collections.abc import AsyncIterator, Iterable, Iterator
from typing import Any, ClassVar, Generic, Self, TypeVar

from rich.console import RenderableType
from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from sqlalchemy import Connection
from twisted.python.failure import Failure

from webmine.crawling.addresses import FROM_STORE
from webmine.crawling.arguments import Arguments
from webmine.crawling.failures import explain
from webmine.crawling.opening import join_crawl, opening
from webmine.crawling.politeness import user_agent
from webmine.crawling.run import TASK, Run, named_hosts
from webmine.crawling.session import Postponed
from webmine.crawling.visit import Visit, visit_of
from webmine.pages.sources import ReadingOptions
from webmine.store.frontier import queue
from webmine.store.frontier.queue import NewTask, Task
from webmine.urls import endpoint_of

A = TypeVar("A", bound=Arguments)
_OWN_SETTINGS: dict[Any, Any] = {
    "CONCURRENT_ITEMS": 1,  # an answer gives one item, and Scrapy would start a hundred tasks for it
    "HTTPERROR_ALLOW_ALL": True,  # every answer becomes an outcome
    "SCRAPER_SLOT_MAX_ACTIVE_SIZE": 2**25,  # pages count as active while they gather for a commit
}


class MiningSpider(Spider, Generic[A]):
    arguments_class: ClassVar[type[Arguments]]
    arguments: A
    run: Run

    usual_reading = ReadingOptions()  # to which the arguments add
    max_pages: int | None = None
    fetches_while_seeding = True
    is_seeding = True

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **given: Any) -> Self:
        """Raises WebmineError for wrong arguments or an unusable store, before anything is fetched."""
        agent = user_agent(crawler.settings["WEBMINE_CONTACT"])
        crawler.settings.setdict(_OWN_SETTINGS | {"USER_AGENT": agent}, "project")
        spider = super().from_crawler(crawler)
        run = spider.run = Run(crawler, spider.name, given)
        with opening(run, cls.arguments_class, cls.usual_reading):
            spider.arguments = run.arguments  # type: ignore[assignment]
            spider.configure()
            join_crawl(run, spider.identity(), spider.begin_round, spider.scope())
        run.on_visit.append(spider.process_visit)
        run.recorder.before_saving, run.recorder.after_saving = spider.before_saving, spider.after_saving
        run.request_meta = lambda task: spider.request_for(task).meta
        run.spider_analysis = spider.closing_analysis
        return spider

    # What a spider must say.

    def configure(self) -> None:
        """Check the arguments against each other, and read the files that they name."""
        raise NotImplementedError

    async def seed(self) -> None:
        """Queue the first addresses. Every run does so, so repeating it must be harmless."""
        raise NotImplementedError

    # What a spider may say.

    def identity(self) -> list[Any]:
        """Runs with equal identities work on the same crawl."""
        return []

    def scope(self) -> str:
        """Limits that may change from round to round."""
        return ""

    def begin_round(self, connection: Connection, crawl_id: int) -> None:
        """Decide what of an earlier round's frontier is fetched again."""
        queue.discard(connection, crawl_id)

    def request_for(self, task: Task) -> Request:
        return self.fetch(task, task.url)

    def room_at(self, connection: Connection, host: str) -> int | None:
        """How many more addresses of this host may be fetched, if there is a limit."""
        return None

    def cost_limit(self, cost: float) -> float:
        """The highest cost that may be leased at a host while an address of this cost is unfinished."""
        return math.inf

    def most_in_flight(self) -> int:
        """Besides those on the wire, some wait for their host's turn and some are read or stored."""
        return 3 * (self.crawler.settings.getint("CONCURRENT_REQUESTS") or 100)

    def process_visit(self, visit: Visit) -> None:
        """Judge a visit once it is read or has failed, and name the addresses that it leads to."""

    def before_saving(self, connection: Connection, visits: list[Visit]) -> None:
        """Runs in the transaction that stores the visits, before their pages are saved."""

    def after_saving(self, connection: Connection, visits: list[Visit]) -> None:
        """Runs in the same transaction, once `frontier_row["page_id"]` is known."""

    def closing_analysis(self) -> list[RenderableType]:
        """The spider's own part of the closing analysis, and what it has to show."""
        return []

    # What a spider can use.

    def name_hosts(self, urls: Iterable[str]) -> None:
        """The user typed these, so they are fetched even where they are private."""
        named_hosts(self.crawler).update(map(endpoint_of, urls))

    async def add_tasks(self, tasks: list[NewTask]) -> None:
        await self.run.write(queue.add, self.run.crawl.id, tasks)
        self.run.progressed.set()

    def fetch(self, task: Task, url: str, headers: dict[str, str] | None = None, **meta: Any) -> Request:
        options: dict[str, Any] = {"errback": self._failed, "meta": {TASK: task, **meta}, "dont_filter": True}
        if self.run.is_site_removed(url):
            options["meta"][FROM_STORE] = True  # nothing is downloaded
        try:
            return Request(url, headers=headers, **options)
        except ValueError:
            return Request("about:invalid", **options)  # the address guard gives it its outcome

    # Scrapy's side.

    async def start(self) -> AsyncIterator[Any]:
        with self.run.halting_on_error():
            await self.seed()
        self.is_seeding = False
        self.run.progressed.set()
        return
        yield  # Scrapy wants a generator; the requests themselves come from the frontier

    def parse(self, response: Response, **kwargs: Any) -> Any:
        yield visit_of(response.meta[TASK], response)

    def _failed(self, failure: Failure) -> Iterator[Visit]:
        if failure.value is not None and not isinstance(failure.value, Postponed):
            request = failure.request  # type: ignore[attr-defined]
            visit = Visit(request.meta[TASK], request.url)
            visit.set_aside(explain(failure.value))
            yield visit
