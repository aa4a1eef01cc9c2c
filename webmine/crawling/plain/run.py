"""The run of a plain spider. Its queue is Scrapy's own, and its addresses are recorded as they end."""

import asyncio
import sys
from collections import Counter
from collections.abc import Mapping
from itertools import count
from typing import Any, Self
from weakref import WeakValueDictionary

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.http import Response
from scrapy.spidermiddlewares.httperror import HttpError
from scrapy.utils.spider import DefaultSpider
from sqlalchemy import Connection

from webmine.crawling.addresses import FROM_STORE
from webmine.crawling.arguments import Arguments
from webmine.crawling.failures import explain
from webmine.crawling.opening import join_crawl, opening
from webmine.crawling.plain.items import given_page
from webmine.crawling.preparing import as_date
from webmine.crawling.run import Run, run_of, typed_arguments
from webmine.crawling.session import Postponed
from webmine.crawling.steps import Pipeline
from webmine.crawling.visit import Visit, shows_login_wall, unleased_task, visit_of
from webmine.errors import WebmineError
from webmine.outcomes import NotRead, Outcome
from webmine.pages.sources import ReadingOptions, login_wall
from webmine.store import runs
from webmine.store.frontier import crawls, hosts, queue
from webmine.store.frontier.queue import Task
from webmine.text.messages.wording import counted
from webmine.urls import MAX_URL_LENGTH

ONLY_SHOWS = "_WEBMINE_ONLY_SHOWS"  # a private setting by which `scrapy parse` stores nothing
_HEARTBEAT_SECONDS = 1.0
_LONGEST_WALL = 4_000  # characters
_INTERRUPTIONS = ("shutdown", "failed", "memusage_exceeded")


class PlainItems(Pipeline):
    """The step before cleaning, which makes a visit of each item that is a page."""

    def process_item(self, item: Any) -> Any:
        return self.run.visit_for(item) or item


class PlainRun(Run):
    """Scrapy builds it as an extension."""

    is_plain = True

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """`scrapy shell`, `fetch` and `view` have no spider of their own, and store nothing."""
        spider = crawler.spider
        if run_of(crawler) or isinstance(spider, DefaultSpider | None) or crawler.settings[ONLY_SHOWS]:
            raise NotConfigured
        assert spider is not None
        # The spider's own attributes may have the names of our arguments, and mean something else.
        typed = typed_arguments(crawler)
        given = {name: typed[name] for name in typed if name in Arguments.names() or name.startswith("_")}
        identity = {name: value for name, value in vars(spider).items() if isinstance(value, str)}
        identity.pop("collection", None)  # which may be renamed
        if isinstance(collection := getattr(spider, "collection", None), str):
            given.setdefault("collection", collection)
        run = cls(crawler, spider.name, given)
        with opening(run, Arguments, ReadingOptions()):
            join_crawl(run, sorted(identity.items()), queue.discard)
        return run

    def __init__(self, crawler: Crawler, spider: str, given: dict[str, Any]) -> None:
        super().__init__(crawler, spider, given)
        self.can_resume = bool(crawler.settings["JOBDIR"])
        self.request_meta = lambda task: {FROM_STORE: self.is_site_removed(task.url)}
        self._task_ids = count(1)
        self._items: Counter[str] = Counter()  # those that the summary mentions
        self._page_hashes: dict[str, int] = {}  # by address
        self._content_types: dict[int, str] = {}  # by the hash of a response's body
        self._robots_headers: dict[str, str] = {}
        self._responses: WeakValueDictionary[str, Response] = WeakValueDictionary()  # those in a callback
        self._beating: asyncio.Task[None] | None = None
        crawler.signals.connect(self._start_beating, signals.engine_started)
        crawler.signals.connect(self._note_headers, signals.response_received)

    def visit_for(self, item: Any) -> Visit | None:
        if (page := given_page(item)) is None:
            self._items["other"] += 1
            return None
        # Scrapy fetches a start page again if a link leads to it. That item replaces nothing.
        page_hash = hash((page.body, page.label, repr(page.values)))
        self._items["replacing"] += self._page_hashes.get(page.url, page_hash) != page_hash
        self._page_hashes[page.url] = page_hash
        content_type = page.content_type or self._content_types.get(hash(page.body), "text/html")
        headers = {"content-type": content_type, "x-robots-tag": self._robots_headers.get(page.url, "")}
        visit = Visit(self._new_task(page.url), page.url, body=page.body, headers=headers, **page.values)
        visit.label = page.label
        try:
            as_date(visit.published)
        except ValueError as error:
            self._items["undated"] += 1
            visit.fields["published_as_given"], visit.published = visit.published, None
            visit.detail = str(error)[:200]
        # Of an item that has only a text, the answer that it was taken from must tell.
        answer = None if page.body or len(visit.text) > _LONGEST_WALL else self._responses.get(page.url)
        if answer and shows_login_wall(answer.body, self._content_types.get(hash(answer.body), "")):
            visit.set_aside(login_wall())
        return visit

    def task_of(self, request: Request) -> Task:
        return self._new_task(request.url)

    def request_failed(self, request: Request, error: BaseException) -> None:
        """Give a request that reached no callback its outcome."""
        if isinstance(error, HttpError):
            visit = visit_of(self.task_of(request), error.response)
        else:
            visit, reason = Visit(self.task_of(request), request.url), explain(error)
            if isinstance(error, IgnoreRequest) and reason.outcome == Outcome.CONNECTION_FAILED:
                reason = NotRead(Outcome.DROPPED, str(error)[:200] or "a middleware ignored the request")
            visit.set_aside(reason)
        self.recorder.record_soon(visit)

    def note_end(self, close_reason: str) -> None:
        if self._beating:
            self._beating.cancel()
        if close_reason == "closespider_errorcount":
            self.fail(WebmineError("The spider was closed after CLOSESPIDER_ERRORCOUNT errors."))
        # Any other reason is a limit or a CloseSpider, and so the spider's own way to end.
        self.is_complete = self.is_closer = close_reason not in _INTERRUPTIONS
        if other := self._items["other"]:
            self.summary.append(f"Items without `url` and `html` or `text`, for the feeds only: {other:,}")
        if undated := self._items["undated"]:
            self.summary.append(
                f"Warning: the `published` of {counted(undated, 'item')} is not one clear date. "
                "It is kept in the field published_as_given. Give it as 2024-01-31."
            )
        if replacing := self._items["replacing"]:
            self.summary.append(
                f"Warning: {counted(replacing, 'item')} replaced a different one with the same "
                "url. To keep them all, give each a url of its own, such as one with a #fragment."
            )

    def has_pages_to_analyse(self) -> bool:
        return self.counts[Outcome.OK] > 0 or self.crawl.entry is crawls.Arrival.RESUMED

    def explain_failure(self, connection: Connection, counts: Mapping[str, int]) -> str | None:
        if self._items["other"] and not self._page_hashes:
            return None
        if counts:
            return super().explain_failure(connection, counts)
        if hasattr(self.crawler.spider, "start_requests") and self.crawler.spidercls.start is Spider.start:
            return "Scrapy no longer calls `start_requests`. Rename it to `async def start(self)`."
        return "The spider yielded no item. A page is an item with `url`, and either `html` or `text`."

    def _new_task(self, url: str) -> Task:
        task = unleased_task(next(self._task_ids), url.encode()[:MAX_URL_LENGTH].decode(errors="ignore"))
        self.in_flight[task.id] = task
        return task

    def _note_headers(self, response: Response, request: Request) -> None:
        """An item does not say which response it came from, so its address or its bytes must tell."""
        for url in (response.url, *request.meta.get("redirect_urls", ())):
            self._responses[url] = response
        if content_type := response.headers.get("Content-Type"):
            self._content_types[hash(response.body)] = sys.intern(content_type.decode("latin-1"))
        if lines := response.headers.getlist("X-Robots-Tag"):
            self._robots_headers[response.url] = b"\n".join(lines).decode("latin-1")

    def _start_beating(self) -> None:
        self._beating = asyncio.ensure_future(self._keep_beating())

    async def _keep_beating(self) -> None:
        stats, engine = self.crawler.stats, self.crawler.engine
        try:
            while True:
                await self.sleep(_HEARTBEAT_SECONDS)
                queued = stats.get_value("scheduler/enqueued", 0) - stats.get_value("scheduler/dequeued", 0)
                self.expected = self.counts.total() + max(queued, 0) + len(engine.downloader.active)
                for host, seconds in (await self.write(self._beat, dict(self.counts))).items():
                    self.turns.note_pause(host, seconds)
        except Postponed:
            if self.crawler.crawling:
                self._beating = None  # closing the spider must not cancel this task
                await engine.close_spider_async(reason="failed")

    def _beat(self, connection: Connection, counts: dict[str, int]) -> dict[str, float]:
        runs.update_run(connection, self.run_id, runs.Status.RUNNING, counts=counts)
        return hosts.pauses(connection)
