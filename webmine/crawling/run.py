"""What the components of a crawl share, whoever wrote its spider."""

import asyncio
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from http.cookiejar import Cookie
from typing import Any, TypeVar

from more_itertools import chunked
from rich.console import RenderableType
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, NotSupported
from scrapy.http import Response, TextResponse
from sqlalchemy import Connection
from twisted.python.failure import Failure

from webmine.address_keys import Keys
from webmine.crawling.arguments import Arguments
from webmine.crawling.politeness import Turns
from webmine.crawling.recorder import Recorder
from webmine.crawling.session import Postponed, Session
from webmine.crawling.visit import Visit
from webmine.crawling.workers.pool import WorkerPool
from webmine.errors import Message
from webmine.outcomes import ABSENCES, ADVICE, LISTS, SUCCESSES, WALLS, NotRead, Outcome, describe_counts
from webmine.pages.sources import ReadingOptions
from webmine.store.frontier import crawls
from webmine.store.frontier.queue import Task

T = TypeVar("T")
_CALLS_AT_ONCE = 50
TASK = "task"  # the meta key of a request's lease
_NOT_TEXT = (Outcome.UNSUPPORTED_TYPE, "the callback took a file for text; yield its response.body as `html`")


def run_of(crawler: Crawler) -> "Run | None":
    """None where nothing is stored, as in `scrapy shell`."""
    return getattr(crawler, "webmine_run", None)


def address_keys(crawler: Crawler) -> Keys:
    """The keys in the addresses that the user typed."""
    return vars(crawler).setdefault("webmine_keys", Keys())


def named_hosts(crawler: Crawler) -> set[str]:
    """The hosts that the user typed, each with its port, which are fetched even if they are private."""
    return vars(crawler).setdefault("webmine_hosts", set())


def typed_arguments(crawler: Crawler) -> dict[str, Any]:
    """What the command was given with -a, which a spider's own `__init__` need not keep."""
    return vars(crawler).setdefault("webmine_arguments", {})


class Run(Session):
    """opening.py sets it up, and closing.py ends it."""

    arguments: Arguments
    reading_options: ReadingOptions
    cookies: list[Cookie]
    pool: WorkerPool
    recorder: Recorder
    turns: Turns
    loop: asyncio.AbstractEventLoop  # for the closing's thread, which hands work to the pool

    is_plain = False  # its spider knows nothing of webmine
    can_resume = True
    marks_near_duplicates = True
    prints_topics = False  # the report always has them
    cuts_pages = False  # the segmentation pipeline is on
    is_analysed = False  # the closing pipeline is on
    code_mark = ""  # stands for the user's own code that can change a page

    def __init__(self, crawler: Crawler, spider: str, given: dict[str, Any]) -> None:
        super().__init__(crawler, spider, given)
        self.keys = address_keys(crawler)
        self.on_visit: list[Callable[[Visit], None]] = []  # it was read or has failed
        self.request_meta: Callable[[Task], dict[str, Any]] = lambda task: {}
        self.spider_analysis: Callable[[], list[RenderableType]] = list
        self.is_removed: Callable[[str], bool] = lambda url: False  # from the collection, by the user
        self.is_site_removed = self.is_removed
        self.closing = asyncio.Lock()  # held while a step of the closing is in its thread
        self.settled = asyncio.Event()  # this run will store nothing more

    def announce(self, visit: Visit) -> None:
        """The spider sees a page as cleaning left it, so its links are followed even if it is dropped."""
        if visit.is_announced:
            return
        visit.is_announced, as_read = True, visit.url
        for callback in self.on_visit:
            callback(visit)
        self._mask_keys(visit)
        visit.fetched_url = visit.url
        if any(map(self.is_removed, {visit.task.url, as_read, visit.url})):
            visit.set_aside(NotRead(Outcome.REMOVED))
            visit.discard_page()
            visit.kept_file, visit.spends_budget = None, False
            for name in ("relevance", "hints"):  # what a focused crawl keeps of a page
                visit.frontier_row.pop(name, None)

    def _mask_keys(self, visit: Visit) -> None:
        """For addresses that were in no text: those of a PDF or a packed sitemap, or a spider's own."""
        visit.url = self.keys.mask(visit.url)
        for place, task in enumerate(visit.found):
            if self.keys.at(task.url):
                hints = task.hints and json.loads(self.keys.mask_all(json.dumps(task.hints)))
                visit.found[place] = task._replace(url=self.keys.mask(task.url), hints=hints)

    async def record_failure(self, visit: Visit, error: Exception) -> None:
        """Give its outcome to a visit that a pipeline did not let through."""
        if visit.is_recorded or isinstance(error, Postponed):
            return
        if visit.outcome in (Outcome.PENDING, Outcome.OK) and (visit.prepared or not visit.is_announced):
            visit.set_aside(_reason_of(error))
            visit.discard_page()
        try:
            self.announce(visit)
        finally:
            await self.recorder.record(visit)

    def callback_failed(self, failure: Failure, response: Response | Failure | None) -> None:
        """Without an outcome the address would keep its lease, and the crawl would never end."""
        assert failure.value is not None
        if (request := getattr(response, "request", None)) is None:
            self.fail(failure.value)
        elif task := self.task_of(request):
            visit = Visit(task, request.url)
            is_file = isinstance(response, Response) and not isinstance(response, TextResponse)
            took_file_for_text = is_file and isinstance(failure.value, AttributeError | NotSupported)
            visit.set_aside(NotRead(*_NOT_TEXT) if took_file_for_text else _reason_of(failure.value))
            self.recorder.record_soon(visit)

    # For the closing's thread.

    def submit(self, work: Callable[..., T], *arguments: Any) -> Future[T]:
        """Have a worker process do it."""
        return asyncio.run_coroutine_threadsafe(self.pool.run(work, *arguments), self.loop)

    def starmap(self, work: Callable[..., T], calls: Iterable[Iterable[Any]]) -> Iterator[T]:
        """As that of itertools, in the worker processes."""
        for some in chunked(calls, _CALLS_AT_ONCE):
            for started in [self.submit(work, *arguments) for arguments in some]:
                yield started.result()

    # The run of a plain spider does these otherwise.

    def visit_for(self, item: Any) -> Visit | None:
        """None for an item that is not a page."""
        return item if isinstance(item, Visit) else None

    def task_of(self, request: Request) -> Task | None:
        """The request's task, if that has no outcome yet."""
        task = request.meta.get(TASK)
        return task if task and task.id in self.in_flight else None

    def note_end(self, close_reason: str) -> None:
        is_limit = close_reason.startswith("closespider_")
        self.was_cut_short = is_limit and close_reason != "closespider_errorcount"

    def has_pages_to_analyse(self) -> bool:
        return True

    def explain_failure(self, connection: Connection, counts: Mapping[str, int]) -> str | None:
        """Why the round did not do its work, if so. Finding an archive's old gaps still empty is work."""
        asked = {name: count for name, count in counts.items() if name not in (*LISTS, Outcome.REMOVED)}
        if not asked or any(outcome in SUCCESSES for outcome in asked):
            return None
        has_pages = any(outcome in SUCCESSES for outcome in crawls.outcome_counts(connection, self.crawl.id))
        if has_pages and any(outcome in ABSENCES for outcome in asked):
            return None
        has_wall = any(outcome in WALLS for outcome in asked)  # then a missing sitemap says little
        commonest = max(asked, key=lambda outcome: (not (has_wall and outcome in ABSENCES), asked[outcome]))
        url, detail = crawls.example_of(connection, self.crawl, commonest)
        example = f"{url} ({detail})" if detail else url
        advice = ADVICE.get(commonest, Message("Check the address and any selector, then run again."))
        cause = f"No page could be read: {describe_counts(asked)}. For example {example}. {advice.cause}"
        return Message(cause.strip(), advice.hint)


def _reason_of(error: BaseException) -> NotRead:
    if isinstance(error, NotRead):
        return error
    if isinstance(error, DropItem):
        return NotRead(Outcome.DROPPED, str(error)[:200])
    return NotRead(Outcome.UNREADABLE, repr(error)[:200])
