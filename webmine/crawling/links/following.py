"""What `site` and `focused` share: which links to follow, and revisits."""

import asyncio
import math
import re
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Annotated, Any, Literal, TypeVar
from urllib.parse import urlsplit

from pydantic import PlainValidator
from rich.console import RenderableType
from scrapy import Request
from scrapy.http import Response
from sqlalchemy import Connection

from webmine.crawling.arguments import Arguments, Count, Limit, YesOrNo, must_be
from webmine.crawling.links import revisits, spellings
from webmine.crawling.links.intake import Intake
from webmine.crawling.links.shapes import lead_allowed
from webmine.crawling.links.sitemaps import (
    MAX_SITEMAP_BYTES,
    is_llms_index,
    is_sitemap,
    is_sitemap_address,
    read_sitemap,
)
from webmine.crawling.links.traps import FRESH, Novelty, Trail, TrapWatch, pattern_of
from webmine.crawling.robots import RobotsMiddleware
from webmine.crawling.run import TASK
from webmine.crawling.session import Postponed
from webmine.crawling.spider import MiningSpider
from webmine.crawling.visit import Visit, visit_of
from webmine.crawling.workers.page_links import MAX_LINKS, FoundLink
from webmine.files.address_lists import split_addresses
from webmine.outcomes import NotRead, Outcome
from webmine.store.frontier import crawl_hosts, link_crawls
from webmine.store.frontier.queue import NewTask, Task
from webmine.urls import absolute_url, ancestors, canonical_url, host_of, is_same_site, without_secrets

_NOT_A_PAGE = re.compile(
    r"\.(?:png|jpe?g|gif|webp|avif|svg|ico|bmp|tiff?|css|js|mjs|woff2?|ttf|mp[34]|m4[av]|avi|mov|mkv|webm|ogg|wav"
    r"|zip|t?gz|bz2|xz|7z|rar|tar|iso|dmg|exe|msi|deb|rpm|apk|whl|jar|doc|xlsx?|ppt|od[tsp]|rtf)$",
    re.I,
)
_LOGS_OUT = re.compile(r"(?<![a-z])(?:log|sign)[-_]?(?:out|off)(?![a-z])", re.I)


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise ValueError(f"a regular expression ({error})") from None


class FollowingArguments(Arguments):
    url: Annotated[list[str], PlainValidator(split_addresses)] | None = None
    max_pages: Limit | None = None
    depth: Count | None = None
    allow: Annotated[re.Pattern[str], PlainValidator(_pattern)] | None = None
    deny: Annotated[re.Pattern[str], PlainValidator(_pattern)] | None = None
    max_per_host: Limit | None = None
    sitemaps: YesOrNo | None = None
    ascend: YesOrNo = False
    revisit: Annotated[Literal["all", "due"], must_be("one of all, due")] = "all"


A = TypeVar("A", bound=FollowingArguments)


class FollowingSpider(MiningSpider[A]):
    def configure(self) -> None:
        self.max_pages = self.arguments.max_pages
        self._max_depth = self.arguments.depth
        if self._max_depth is None:
            self._max_depth = self.crawler.settings.getint("DEPTH_LIMIT") or None
        self.warnings: list[str] = []
        self._traps = TrapWatch()
        self._novelty = Novelty()
        self.intake = Intake(self.run, self.max_pages, self.arguments.max_per_host)

    def identity(self) -> list[Any]:
        given = self.arguments
        patterns = [found and found.pattern for found in (given.allow, given.deny)]
        return [self._max_depth, patterns, given.ascend, given.max_per_host]

    def scope(self) -> str:
        return f"max_pages={self.max_pages or 'any'} revisit={self.arguments.revisit}"

    def begin_round(self, connection: Connection, crawl_id: int) -> None:
        crawl_hosts.begin_round(connection, crawl_id)
        link_crawls.queue_revisits(connection, crawl_id, only_due=self.arguments.revisit == "due")

    async def start_from(self, urls: list[str], cost: float) -> None:
        asked = self.arguments.sitemaps
        await self.add_tasks(
            [
                _sitemap_task(url) if is_sitemap_address(url) else spellings.new_task(FoundLink.to(url), cost)
                for url in urls
            ]
        )
        for url in urls if asked else []:
            if self._robots:
                await self._robots.rules_for(Request(url))
            await self.add_tasks(self.listed_sitemaps(url, otherwise=["/sitemap.xml"]))

    def listed_sitemaps(self, url: str, otherwise: Sequence[str] = ()) -> list[NewTask]:
        """Those in the robots.txt of an address, once that has been fetched."""
        rules = self._robots.known_rules(url) if self._robots else None
        listed = list(rules.parsed.sitemaps) if rules else []
        return [
            _sitemap_task(found) for address in listed or otherwise if (found := absolute_url(address, url))
        ]

    @cached_property
    def _robots(self) -> RobotsMiddleware | None:
        return self.crawler.get_downloader_middleware(RobotsMiddleware)

    def is_within_bounds(self, url: str) -> bool:
        return True

    def task_for(self, link: FoundLink, visit: Visit, hints: dict[str, Any]) -> NewTask:
        depth = visit.task.depth + 1
        return spellings.new_task(spellings.keyed_for_robots(link, self._robots), depth, depth, hints)

    def request_for(self, task: Task) -> Request:
        if task.hint("sitemap"):
            return self.fetch(task, task.address, download_maxsize=MAX_SITEMAP_BYTES)
        return self.fetch(task, task.address, revisits.conditional_headers(task))

    def room_at(self, connection: Connection, host: str) -> int | None:
        return self.intake.room_at(connection, host)

    def cost_limit(self, cost: float) -> float:
        """A trap always has addresses ready, and would spend the budget while a real page is on its way."""
        if self.max_pages is None or self._max_depth is not None or cost < 0:
            return math.inf
        return cost + lead_allowed(cost)

    async def parse(self, response: Response, **kwargs: Any) -> AsyncIterator[Visit]:
        visit = visit_of(response.meta[TASK], response)
        with suppress(Postponed):
            if visit.outcome == Outcome.PENDING:
                await self.read_if_list(visit)
            yield visit

    def reads_sitemaps(self) -> bool:
        """Whether sitemaps other than the starts are read."""
        return bool(self.arguments.sitemaps)

    async def read_if_list(self, visit: Visit) -> None:
        """Give an answer that only lists addresses its outcome, and take those."""
        task = visit.task
        is_start = not task.depth and not task.hint(link_crawls.FROM_FEED)
        is_wanted = is_start or (task.depth and self.reads_sitemaps())
        is_llms = is_wanted and is_llms_index(visit.body, visit.url)
        if not (task.hint("sitemap") or is_llms or (is_wanted and is_sitemap(visit.body, as_text=is_start))):
            return
        try:
            urls, is_index, fault = await asyncio.to_thread(read_sitemap, visit.body, visit.url)
        except NotRead as reason:
            visit.set_aside(reason)
            return
        visit.outcome, visit.detail = Outcome.SITEMAP, fault
        if fault:
            self.warnings.append(without_secrets(f"{task.url}: {fault}."))
        if is_llms and not is_start:  # the site is being read as HTML, of which these are twins
            urls = [url for url in urls if not url.endswith(".md")]
        if not is_index:
            links = map(FoundLink.to, urls)
            visit.found = [self.task_for(link, visit, {}) for link in links if self._wants(link.url)]
        elif not task.hint("indexed"):  # the protocol allows no index of indexes
            visit.found = [_sitemap_task(url, indexed=True) for url in urls]

    def process_visit(self, visit: Visit) -> None:
        visit.url = canonical_url(visit.url) or visit.url
        revisits.note_change(visit)
        self.assess(visit)
        visit.spends_budget = visit.outcome in (Outcome.OK, Outcome.OFF_TOPIC, Outcome.BLOCKED, Outcome.ALIAS)
        if visit.reading:
            visit.new_text = self._novelty.measure(visit.task.host, visit.reading.page.text)
            named = visit.reading.links.canonical
            if named and (
                named.url == visit.url or not is_same_site(named.url, visit.url) or not self._wants(named.url)
            ):
                named = None
            visit.frontier_row["canonical"] = named and named.url
            if self.follows_links_of(visit):
                visit.found = list(self._tasks_from(visit))
                self._report_links_left_out(visit, visit.reading.links.left_out)
            if named and visit.prepared:
                visit.found.append(self.task_for(named, visit, {})._replace(depth=visit.task.depth))

    def _report_links_left_out(self, visit: Visit, count: int) -> None:
        if count:
            said = f"{count:,} links past the first {MAX_LINKS:,} were not followed"
            visit.detail = f"{visit.detail}; {said}" if visit.detail else said
            visit.frontier_row |= {"etag": None, "last_modified": None}  # after a 304 it would go unsaid
            self.crawler.stats.inc_value("webmine/links/past_limit", count)

    def assess(self, visit: Visit) -> None:
        """A last word on whether the page belongs in the collection."""

    def follows_links_of(self, visit: Visit) -> bool:
        assert visit.reading is not None
        is_deepest = self._max_depth is not None and visit.task.depth >= self._max_depth
        is_error_page = visit.outcome in (Outcome.SOFT_404, Outcome.BOT_WALL, Outcome.LOGIN_WALL)
        return not (is_deepest or is_error_page or "nofollow" in visit.reading.robots)

    def _tasks_from(self, visit: Visit) -> Iterator[NewTask]:
        assert visit.reading is not None
        above = [FoundLink.to(url) for url in ancestors(visit.url)] if self.arguments.ascend else []
        links = [*visit.reading.links.followed, *above]
        links = [link for link in links if link.url != visit.url and self._wants(link.url)]
        own_pattern, before = pattern_of(visit.url), visit.task.hint("trail")
        trail = self._traps.observe(
            visit.url,
            visit.reading.page.text,
            is_fresh=visit.new_text >= FRESH,
            other_links=[link.url for link in links if pattern_of(link.url) != own_pattern],
            before=before and Trail(*before[: len(Trail._fields)]),
        )
        for link in links:
            own_trail = trail if pattern_of(link.url) == own_pattern else None
            if self._traps.is_trap(link.url, own_trail):
                self.crawler.stats.inc_value("webmine/links/trap")
            else:
                yield self.task_for(link, visit, {"trail": own_trail} if own_trail else {})

    def _wants(self, url: str) -> bool:
        if self.run.cookies and _LOGS_OUT.search(url):
            self.crawler.stats.inc_value("webmine/links/logout")
            return False
        is_full = self.intake.full_hosts and host_of(url) in self.intake.full_hosts
        return self.is_within_bounds(url) and self.is_allowed(url) and not is_full

    def is_allowed(self, url: str) -> bool:
        allow, deny = self.arguments.allow, self.arguments.deny
        return not (allow and not allow.search(url)) and not (deny and deny.search(url))

    def before_saving(self, connection: Connection, visits: list[Visit]) -> None:
        crawl_id = self.run.crawl.id
        spellings.set_aside_respelled(connection, self.arguments.collection, visits)
        for visit in visits:
            if visit.prepared and visit.fetched_url != visit.task.url:
                visit.spends_budget = link_crawls.claim_redirect_target(
                    connection, visit.task, crawl_id, visit.fetched_url
                )
            visit.deletes_page = visit.outcome == Outcome.NOINDEX and visit.task.page_id is not None

    def after_saving(self, connection: Connection, visits: list[Visit]) -> None:
        crawl = self.run.crawl
        unread = {task.url: task.depth for visit in visits for task in visit.found if _is_not_read(task)}
        link_crawls.note_unsupported(connection, crawl.id, crawl.round, unread)  # so they are not queued
        self.queue_links(connection, visits)

    def queue_links(self, connection: Connection, visits: list[Visit]) -> None:
        found = [task for visit in visits for task in visit.found]
        link_crawls.retry_as_written(connection, self.run.crawl.id, found)
        # Only a crawl by depth finds each page by its shortest way, which a limit on depth relies on.
        self.intake.queue_links(connection, visits, by_depth=self._max_depth is not None)

    def closing_analysis(self) -> list[RenderableType]:
        crawl, store = self.run.crawl, self.run.store
        lines: list[RenderableType] = []
        if traps := self.crawler.stats.get_value("webmine/links/trap"):
            lines.append(f"Links left out as traps (calendars, repeating paths): {traps:,}")
        if self.crawler.stats.get_value("webmine/links/logout"):
            lines.append("Links that would log you out were not followed.")
        if left_out := self.crawler.stats.get_value("webmine/links/past_limit"):
            lines.append(f"Links left out, past the first {MAX_LINKS:,} of their page: {left_out:,}")
        with store.read() as connection:
            lines += self.intake.describe(connection)
        if crawl.round > 1:
            with store.read() as connection:
                changes = link_crawls.change_counts(connection, crawl.id, crawl.round)
            lines.append(
                "Since the last run: " + ", ".join(f"{changes.get(c, 0):,} {c}" for c in revisits.Revisit)
            )
        return [*lines, *(f"Warning: {warning}" for warning in self.warnings)]


def _is_not_read(task: NewTask) -> bool:
    if "/wiki/" in task.url or "sitemap" in (task.hints or {}):  # as in /wiki/Node.js and sitemap.xml.gz
        return False
    return bool(_NOT_A_PAGE.search(urlsplit(task.url).path))


def _sitemap_task(url: str, indexed: bool = False) -> NewTask:
    return spellings.new_task(FoundLink.to(url), cost=0.5, hints={"sitemap": True, "indexed": indexed})
