"""What all spiders share. A spider says what to fetch; the frontier, pipelines and store do the rest."""

import hashlib
import json
import logging
import math
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, ClassVar, Generic, Self, TypeVar

from rich.console import RenderableType
from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from sqlalchemy import Connection
from twisted.python.failure import Failure

from webmine.crawling.addresses import FROM_STORE
from webmine.crawling.arguments import Arguments
from webmine.crawling.attachments import unpacked
from webmine.crawling.browser.programs import check_rendering
from webmine.crawling.closing import closing_table, verdict
from webmine.crawling.current import address_keys, named_hosts
from webmine.crawling.download.cookies import COOKIES_USED
from webmine.crawling.download.secrets import logins_in
from webmine.crawling.failures import explain
from webmine.crawling.politeness import Turns, user_agent
from webmine.crawling.processing import signals as page_signals
from webmine.crawling.processing.field_watch import FieldWatch
from webmine.crawling.processing.recorder import Recorder
from webmine.crawling.session import Postponed, Session
from webmine.crawling.walls import shows_login_wall
from webmine.crawling.workers.page_work import DocumentStep, ReadingOptions
from webmine.crawling.workers.pool import WorkerPool
from webmine.errors import InputError
from webmine.features.filtering import find_profile
from webmine.features.housekeeping import Removed
from webmine.files.cookie_file import read_cookie_file
from webmine.items import Visit
from webmine.outcomes import NotRead, Outcome, http_outcome
from webmine.pages.error_pages import has_challenge_markup
from webmine.pages.metadata.fields import read_fields
from webmine.pages.pdf import ocr_settings
from webmine.pages.sources import login_wall
from webmine.store import runs
from webmine.store.frontier import crawls, queue
from webmine.store.frontier.queue import NewTask, Task
from webmine.urls import endpoint_of, without_secrets

logger = logging.getLogger(__name__)
A = TypeVar("A", bound=Arguments)
TASK = "task"  # the meta key of a request's lease
_KEPT_HEADERS = ("content-type", "etag", "last-modified", "set-cookie", "x-robots-tag")
_OWN_SETTINGS: dict[Any, Any] = {
    "CONCURRENT_ITEMS": 1,  # an answer gives one item, and Scrapy would start a hundred tasks for it
    "HTTPERROR_ALLOW_ALL": True,  # every answer becomes an outcome
    "SCRAPER_SLOT_MAX_ACTIVE_SIZE": 2**25,  # pages count as active while they gather for a commit
}
_SIGN_IN_STATUSES = (401, 403, 404)
_CHALLENGE_STATUSES = (401, 403, 429, 503)


class MiningSpider(Spider, Generic[A]):
    arguments_class: ClassVar[type[Arguments]]
    arguments: A
    session: Session
    turns: Turns
    pool: WorkerPool

    reading_options = ReadingOptions()
    recorder_class = Recorder
    max_pages: int | None = None
    can_resume = True
    fetches_while_seeding = True
    marks_near_duplicates = True
    prints_topics = False  # the report always has them

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **given: Any) -> Self:
        """Raises WebmineError for wrong arguments or an unusable store, before anything is fetched."""
        agent = user_agent(crawler.settings["WEBMINE_CONTACT"])
        crawler.settings.setdict(_OWN_SETTINGS | {"USER_AGENT": agent}, "project")
        spider = super().from_crawler(crawler)
        spider.start_run(given)
        return spider

    def start_run(self, given: dict[str, Any]) -> None:
        crawler = self.crawler
        typed = {"collection": self.name} | {key: given[key] for key in given if not key.startswith("_")}
        self.session = Session(crawler, self.name, typed, given.get("_job"))
        try:
            with unpacked(given) as attached:
                self._set_up(typed | attached, given.get("_batch"))
        except Exception as error:
            self.session.fail(error)
            self.session.end()
            raise
        crawler.mining_spider = self  # type: ignore[attr-defined]
        crawler.signals.connect(self._field_watch.note, page_signals.visit_read)
        crawler.signals.connect(self.process_visit, page_signals.visit_read)
        crawler.signals.connect(self._mask_keys, page_signals.visit_read)
        crawler.signals.connect(self._leave_out_removed, page_signals.visit_read)
        crawler.signals.connect(self.before_saving, page_signals.before_saving)
        crawler.signals.connect(self.after_saving, page_signals.after_saving)
        crawler.signals.connect(self._clean_up, signals.engine_stopped)

    def _set_up(self, typed: dict[str, Any], batch: str | None) -> None:
        settings, session = self.crawler.settings, self.session
        self.arguments = self.arguments_class.parse(typed)  # type: ignore[assignment]
        check_rendering(self.arguments, settings)
        self.named_hosts, self.keys = named_hosts(self.crawler), address_keys(self.crawler)
        self.recorder = self.recorder_class(session)
        self.document_steps: list[DocumentStep] = []  # what pipelines want done with each page's one parse
        self.logins = logins_in(typed.values())
        self.is_seeding = True
        self.turns = Turns(session)
        self.pool = WorkerPool(
            settings.getint("WEBMINE_WORKERS"),
            settings.getfloat("WEBMINE_READ_TIMEOUT"),
            ocr_settings.read_settings(settings),
        )
        self.configure()
        given = self.arguments
        self.reading_options = replace(
            self.reading_options,
            selector=given.selector,
            keep=given.keep,
            fields=read_fields(given.fields) if given.fields else (),
            profile=find_profile(given.profile, session.store) if given.profile else None,
        )
        self._field_watch = FieldWatch(self.reading_options.fields)
        self.cookies = read_cookie_file(given.cookies) if given.cookies else []
        if self.cookies and not settings.getbool("COOKIES_ENABLED"):
            raise InputError("cookies is given, but COOKIES_ENABLED is off.")
        session.write_now(runs.release_dead_runs, settings.getfloat("WEBMINE_LEASE_SECONDS"))
        self._removed = session.write_now(Removed, given.collection)  # it cannot grow while this runs
        session.crawl = session.write_now(self._join, batch)
        if session.crawl.entry is crawls.Entry.RESUMED:
            logger.info("Going on where the last run of this crawl stopped.")
        elif session.crawl.entry is crawls.Entry.SHARED:
            logger.info("This crawl is already running elsewhere; sharing its work.")

    def _join(self, connection: Connection, batch: str | None) -> crawls.Crawl:
        given = self.arguments
        rendering = [given.render_mode == "always", given.wait_for, given.scroll]
        identity = json.dumps([self.identity(), repr(self.reading_options), rendering], default=str)
        key = _hashed(self.keys.mask_all(identity))
        if key != _hashed(identity):  # as stores before format 0003 have it
            crawls.change_key(connection, given.collection, self.name, _hashed(identity), key)
        this_crawl = crawls.CrawlIdentity(given.collection, self.name, key, self.scope())
        crawl = crawls.join(connection, this_crawl, self.session.run_id, batch)
        if crawl.entry is crawls.Entry.RESUMED and not self.can_resume:
            crawl = crawl._replace(entry=crawls.Entry.NEW_ROUND)
        if crawl.entry is crawls.Entry.NEW_ROUND:
            self.begin_round(connection, crawl.id)
        return crawl

    def _mask_keys(self, visit: Visit) -> None:
        """For addresses that were in no text: those of a PDF or a packed sitemap, or a spider's own."""
        mask = self.keys.mask
        visit.url = mask(visit.url)
        if visit.page:
            visit.page.url = mask(visit.page.url)
        for place, task in enumerate(visit.found):
            if self.keys.at(task.url):
                hints = task.hints and json.loads(self.keys.mask_all(json.dumps(task.hints)))
                visit.found[place] = task._replace(url=mask(task.url), hints=hints)

    def _leave_out_removed(self, visit: Visit) -> None:
        """It comes after `process_visit`, so that a removed page still leads to the pages behind it."""
        urls = {visit.task.url, visit.url, visit.page.url if visit.page else visit.url}
        if any(url in self._removed for url in urls):
            visit.set_aside(NotRead(Outcome.REMOVED))
            visit.discard_page()
            visit.kept_file, visit.spends_budget = None, False
            for name in ("relevance", "hints"):  # what a focused crawl keeps of a page
                visit.frontier_row.pop(name, None)

    def _clean_up(self) -> None:
        self.pool.close()
        self.session.end()

    # What a spider must say.

    def configure(self) -> None:
        """Check the arguments against each other, and read the files that they name."""
        raise NotImplementedError

    def identity(self) -> list[Any]:
        """Runs with equal identities work on the same crawl."""
        raise NotImplementedError

    def begin_round(self, connection: Connection, crawl_id: int) -> None:
        """Decide what of an earlier round's frontier is fetched again."""
        raise NotImplementedError

    async def seed(self) -> None:
        """Queue the first addresses. Every run does so, so repeating it must be harmless."""
        raise NotImplementedError

    # What a spider may say.

    def scope(self) -> str:
        """Limits that may change from round to round."""
        return ""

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

    # What the item processor asks. The adapter of a plain spider answers otherwise.

    def visit_for(self, item: Any) -> Visit | None:
        """None for an item that is not a page."""
        return item if isinstance(item, Visit) else None

    def task_of(self, request: Request) -> Task | None:
        """The request's task, if that has no outcome yet."""
        task = request.meta.get(TASK)
        return task if task and task.id in self.session.in_flight else None

    def note_end(self, close_reason: str) -> None:
        is_limit = close_reason.startswith("closespider_") and close_reason != "closespider_errorcount"
        self.session.was_cut_short = is_limit

    def explain_failure(self, connection: Connection, counts: Mapping[str, int]) -> str | None:
        return verdict(connection, self.session.crawl, counts)

    def describe_outcomes(self, counts: Mapping[str, int]) -> list[RenderableType]:
        warnings = self._field_watch.warnings()
        if self.cookies and counts and not self.crawler.stats.get_value(COOKIES_USED):
            warnings.append("Warning: none of the cookies in the file is for a host that was fetched.")
        return [closing_table(counts), *warnings]

    def has_pages_to_analyse(self) -> bool:
        return True

    # What a spider can use.

    def name_hosts(self, urls: Iterable[str]) -> None:
        """The user typed these, so they are fetched even where they are private."""
        self.named_hosts.update(map(endpoint_of, urls))

    async def add_tasks(self, tasks: list[NewTask]) -> None:
        await self.session.write(queue.add, self.session.crawl.id, tasks)
        self.session.progressed.set()

    def fetch(self, task: Task, url: str, headers: dict[str, str] | None = None, **meta: Any) -> Request:
        options: dict[str, Any] = {"errback": self._failed, "meta": {TASK: task, **meta}, "dont_filter": True}
        if self._removed.has_site_of(url):
            options["meta"][FROM_STORE] = True  # nothing is downloaded
        try:
            return Request(url, headers=headers, **options)
        except ValueError:
            return Request("about:invalid", **options)  # the address guard gives it its outcome

    # Scrapy's side.

    async def start(self) -> AsyncIterator[Any]:
        try:
            await self.seed()
        except Postponed:
            pass
        except Exception as error:
            self.session.halt(error)
        self.is_seeding = False
        self.session.progressed.set()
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


def _hashed(identity: str) -> str:
    return hashlib.sha256(identity.encode()).hexdigest()[:32]


def visit_of(task: Task, response: Response) -> Visit:
    headers = {
        name: b"\n".join(values).decode("latin-1").replace("\0", "")
        for name in _KEPT_HEADERS
        if (values := response.headers.getlist(name))
    }
    was_redirected = bool(response.request and response.meta.get("redirect_urls"))
    url = response.url.partition("#")[0] if was_redirected else task.url
    visit = Visit(task, url, body=response.body, headers=headers)
    if response.status in _SIGN_IN_STATUSES and shows_login_wall(response.body, visit.content_type):
        visit.set_aside(login_wall(response.status))
    elif response.status in _CHALLENGE_STATUSES and has_challenge_markup(response.body):
        visit.set_aside(NotRead(Outcome.BOT_WALL, f"a bot check, with HTTP {response.status}"))
    elif not 200 <= response.status < 300:
        location = (response.headers.get("Location") or b"").decode("latin-1")
        detail = f"redirects to {without_secrets(location)[:200]}" if location else ""
        visit.set_aside(NotRead(http_outcome(response.status), detail))
    return visit
