"""The adapter that gives a plain spider a run in the store. The spider itself still decides what to fetch."""

import asyncio
import sys
from collections.abc import Mapping
from dataclasses import fields
from itertools import count
from typing import Any
from weakref import WeakValueDictionary

from rich.console import RenderableType
from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.spidermiddlewares.httperror import HttpError
from scrapy.utils.spider import DefaultSpider
from sqlalchemy import Connection

from webmine.crawling.arguments import Arguments
from webmine.crawling.current import mining_spider, typed_arguments
from webmine.crawling.failures import explain
from webmine.crawling.plain.items import given_page
from webmine.crawling.processing.edits import as_date
from webmine.crawling.processing.recorder import UnleasedRecorder
from webmine.crawling.session import Postponed
from webmine.crawling.spider import MiningSpider, visit_of
from webmine.crawling.walls import shows_login_wall
from webmine.errors import WebmineError
from webmine.items import Visit
from webmine.outcomes import NotRead, Outcome
from webmine.pages.sources import login_wall
from webmine.store import runs
from webmine.store.frontier import crawls, hosts, queue
from webmine.store.frontier.queue import Task
from webmine.text.messages.wording import counted
from webmine.urls import MAX_URL_LENGTH, host_of

_HEARTBEAT_SECONDS = 1.0
_LONGEST_WALL = 4_000  # characters
_INTERRUPTIONS = ("shutdown", "failed", "memusage_exceeded")


def adapt_if_plain(crawler: Crawler) -> MiningSpider[Any] | None:
    """`scrapy shell`, `fetch` and `view` have no spider of their own, and store nothing."""
    spider = crawler.spider
    if spider is not None and not isinstance(spider, MiningSpider | DefaultSpider):
        SpiderAdapter(spider)
    return mining_spider(crawler)


class SpiderAdapter(MiningSpider[Arguments]):
    arguments_class = Arguments
    recorder_class = UnleasedRecorder

    def __init__(self, spider: Spider) -> None:
        super().__init__(spider.name)
        self.crawler, self.settings = spider.crawler, spider.settings
        self._plain = spider
        self.can_resume = bool(self.settings["JOBDIR"])  # its queue is Scrapy's own, and not in the store
        self._task_ids = count(1)
        self._other_items = 0
        self._replacing_items = 0
        self._unclear_dates = 0
        self._page_hashes: dict[str, int] = {}  # by address
        self._content_types: dict[int, str] = {}  # by the hash of a response's body
        self._robots_headers: dict[str, str] = {}
        self._responses: WeakValueDictionary[str, Response] = WeakValueDictionary()  # those in a callback
        self._beating: asyncio.Task[None] | None = None
        # The spider's own attributes may have the names of our arguments, and mean something else.
        typed = typed_arguments(self.crawler)
        given = {name: typed[name] for name in typed if name in Arguments.names() or name.startswith("_")}
        if isinstance(collection := getattr(spider, "collection", None), str):
            given.setdefault("collection", collection)
        self.start_run(given)
        self.crawler.signals.connect(self._start_beating, signals.engine_started)
        self.crawler.signals.connect(self._note_headers, signals.response_received)

    def configure(self) -> None:
        """The spider has checked its own arguments."""

    def identity(self) -> list[Any]:
        given = vars(self._plain).items()  # without the collection, which may be renamed
        return sorted(
            (name, value) for name, value in given if isinstance(value, str) and name != "collection"
        )

    def begin_round(self, connection: Connection, crawl_id: int) -> None:
        queue.discard(connection, crawl_id)

    def visit_for(self, item: Any) -> Visit | None:
        page = given_page(item)
        if page is None:
            self._other_items += 1
            return None
        # Scrapy fetches a start page again if a link leads to it. That item replaces nothing.
        page_hash = hash((page.body, page.label, repr(page.values)))
        self._replacing_items += self._page_hashes.get(page.url, page_hash) != page_hash
        self._page_hashes[page.url] = page_hash
        content_type = page.content_type or self._content_types.get(hash(page.body), "text/html")
        headers = {"content-type": content_type, "x-robots-tag": self._robots_headers.get(page.url, "")}
        task = self._new_task(page.url)
        visit = Visit(task, page.url, body=page.body, headers=headers, given=page.values, label=page.label)
        try:
            as_date(page.values.get("published"))
        except ValueError as error:
            self._unclear_dates += 1
            page.values.setdefault("fields", {})["published_as_given"] = page.values.pop("published")
            visit.detail = str(error)[:200]
        if not page.body and self._is_from_login_wall(page.url, page.values.get("text", "")):
            visit.set_aside(login_wall())
        return visit

    def _is_from_login_wall(self, url: str, text: str) -> bool:
        """Of an item that has only a text, the answer that it was taken from must tell."""
        response = self._responses.get(url)
        if response is None or len(text) > _LONGEST_WALL:
            return False
        return shows_login_wall(response.body, self._content_types.get(hash(response.body), ""))

    def task_of(self, request: Request) -> Task:
        return self._new_task(request.url)

    def record_failure(self, request: Request, error: BaseException) -> None:
        """Give a request that reached no callback its outcome."""
        if isinstance(error, HttpError):
            visit = visit_of(self.task_of(request), error.response)
        else:
            visit = Visit(self.task_of(request), request.url)
            visit.set_aside(self._explain(request, error))
        self.recorder.record_soon(visit)

    def _explain(self, request: Request, error: BaseException) -> NotRead:
        reason = explain(error)
        if isinstance(error, IgnoreRequest) and reason.outcome == Outcome.CONNECTION_FAILED:
            return NotRead(Outcome.DROPPED, str(error)[:200] or "a middleware ignored the request")
        return reason

    def note_end(self, close_reason: str) -> None:
        if self._beating:
            self._beating.cancel()
        session = self.session
        if close_reason == "closespider_errorcount":
            session.fail(WebmineError("The spider was closed after CLOSESPIDER_ERRORCOUNT errors."))
        # Any other reason is a limit or a CloseSpider, and so the spider's own way to end.
        session.is_complete = session.is_closer = close_reason not in _INTERRUPTIONS

    def explain_failure(self, connection: Connection, counts: Mapping[str, int]) -> str | None:
        if self._other_items and not self._page_hashes:
            return None
        if not counts and hasattr(self._plain, "start_requests") and type(self._plain).start is Spider.start:
            return "Scrapy no longer calls `start_requests`. Rename it to `async def start(self)`."
        if not counts:
            return "The spider yielded no item. A page is an item with `url`, and either `html` or `text`."
        return super().explain_failure(connection, counts)

    def describe_outcomes(self, counts: Mapping[str, int]) -> list[RenderableType]:
        lines = super().describe_outcomes(counts) if counts else []
        if self._other_items:
            lines.append(
                f"Items without `url` and `html` or `text`, for the feeds only: {self._other_items:,}"
            )
        if self._unclear_dates:
            lines.append(
                f"Warning: the `published` of {counted(self._unclear_dates, 'item')} is not one clear date. "
                "It is kept in the field published_as_given. Give it as 2024-01-31."
            )
        if self._replacing_items:
            lines.append(
                f"Warning: {counted(self._replacing_items, 'item')} replaced a different one with the same "
                "url. To keep them all, give each a url of its own, such as one with a #fragment."
            )
        return lines

    def has_pages_to_analyse(self) -> bool:
        session = self.session
        return session.counts[Outcome.OK] > 0 or session.crawl.entry is crawls.Entry.RESUMED

    def _new_task(self, url: str) -> Task:
        values: dict[str, Any] = dict.fromkeys(spec.name for spec in fields(Task))
        url = url.encode()[:MAX_URL_LENGTH].decode(errors="ignore")
        values.update(id=next(self._task_ids), url=url, host=host_of(url), depth=0)
        task = Task(**values)
        self.session.in_flight[task.id] = task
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
        session = self.session
        try:
            while True:
                await session.sleep(_HEARTBEAT_SECONDS)
                session.expected = session.counts.total() + self._count_waiting()
                for host, seconds in (await session.write(self._beat, dict(session.counts))).items():
                    self.turns.note_pause(host, seconds)
        except Postponed:
            if self.crawler.crawling:
                self._beating = None  # closing the spider must not cancel this task
                await self.crawler.engine.close_spider_async(reason="failed")

    def _count_waiting(self) -> int:
        stats = self.crawler.stats
        queued = stats.get_value("scheduler/enqueued", 0) - stats.get_value("scheduler/dequeued", 0)
        return max(queued, 0) + len(self.crawler.engine.downloader.active)

    def _beat(self, connection: Connection, counts: dict[str, int]) -> dict[str, float]:
        runs.update_run(connection, self.session.run_id, runs.Status.RUNNING, counts=counts)
        return hosts.pauses(connection)
