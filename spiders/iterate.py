"""Walk an archive by number or by date, through a form or an index if need be."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any

from rich.console import RenderableType
from scrapy import Request
from scrapy.http import Response
from sqlalchemy import Connection

from webmine.crawling.addresses import CALLBACK_FETCHES, FROM_STORE
from webmine.crawling.archives import indexes, misses
from webmine.crawling.archives.template import IterateArguments
from webmine.crawling.run import TASK
from webmine.crawling.session import Postponed
from webmine.crawling.spider import MiningSpider
from webmine.crawling.visit import Visit, visit_of
from webmine.errors import InputError, WebmineError
from webmine.features.housekeeping import scans_folder
from webmine.files.atomic import atomic_write
from webmine.outcomes import PASSING_FAILURES, WALLS, Outcome
from webmine.store.frontier import archives, crawls, queue
from webmine.store.frontier.queue import NewTask, State, Task
from webmine.text.notices import FEWEST
from webmine.urls import absolute_url, without_login

_QUEUED_AHEAD = 200
_REFUSALS_IN_A_ROW = 100
_PAGES_AHEAD = 3  # past the last that lists three things or more
_REFUSALS = (*PASSING_FAILURES, *WALLS, Outcome.ROBOTS, Outcome.BAD_CERTIFICATE)


class IterateSpider(MiningSpider[IterateArguments]):
    name = "iterate"
    arguments_class = IterateArguments
    usual_last: int | None = None

    def configure(self) -> None:
        given = self.arguments
        self.run.marks_near_duplicates = False  # its documents often differ in little but a name and a date
        self._template, self._bounds = given.template, given.bounds(self.usual_last)
        self._learn_keys(self._template.address(1))
        self._template = replace(self._template, url=self.run.keys.mask_all(given.url))
        self._fetcher = indexes.Fetcher(self.run)
        self._walker = indexes.IndexWalker(self, self._fetcher)
        self._form_in_use = asyncio.Lock()  # a server keeps one search a session
        self._refusals = 0
        self._usual_replies: set[str] | None = None  # to a missing number; None once a new one is checked
        self._has_given_up = False
        self._may_be_paged = not (given.follow or self._template.is_dated)
        self._is_paged = self._template.counts_pages
        self._listing_pages = self._other_pages = 0  # of the answers that this run has read
        self._last_listing = 0  # the highest number whose records are no other's
        self.name_hosts([self._template.address(1)])

    def _learn_keys(self, address: str) -> None:
        """The template's keys are for the host of this address: a number may stand in the host, too."""
        self.run.keys.learn([f"{absolute_url('/', address)}?{self.arguments.url.partition('?')[2]}"])

    def identity(self) -> list[Any]:
        given = self.arguments
        ways = [given.form, given.follow, given.next_page]
        return [without_login(given.url), *(ways if any(ways) else [])]

    def scope(self) -> str:
        return self._bounds.description

    def begin_round(self, connection: Connection, crawl_id: int) -> None:
        self._usual_replies = archives.known_stock_replies(connection, crawl_id)
        archives.forget_unkept(connection, crawl_id, self._first(connection, crawl_id), self._bounds.last)
        if self._bounds.first is None:
            crawls.retry_failures(connection, crawl_id)
        elif self._may_be_paged:
            archives.fetch_listing_again(connection, crawl_id, self._bounds.first, self._bounds.last)
        if self._template.is_dated and (day := archives.highest_kept(connection, crawl_id)):
            # A page that was fetched on its own day, or in its own month, may have grown since.
            fetched = date.fromtimestamp(archives.fetched_at(connection, crawl_id, day)).toordinal()
            if fetched <= day or self._template.key(fetched) == self._template.key(day):
                archives.fetch_number_again(connection, crawl_id, day)

    def _first(self, connection: Connection, crawl_id: int) -> int:
        if self._bounds.first is not None:
            return self._bounds.first
        highest = archives.highest_kept(connection, crawl_id)
        if highest is None and self._template.is_dated:
            raise InputError(
                "first=next has no stored day to go on from. Run once with first=2024-01-31 or such."
            )
        return 1 if highest is None else highest + self.arguments.step

    async def seed(self) -> None:
        """Keep a short stretch of numbers queued, so that the size of the range costs nothing."""
        run = self.run
        first = await run.write(self._first, run.crawl.id)
        numbers = range(first, self._bounds.last + 1, self.arguments.step)
        queued = 0
        while queued < len(numbers):
            done = run.counts.total()
            reached, is_busy = await run.write(self._extend, numbers, queued)
            if reached > queued:
                queued = reached
                run.progressed.set()
            elif is_busy:
                for _ in range(10):  # until a page is done here, or perhaps by another worker
                    await run.sleep(0.05)
                    if run.counts.total() != done:
                        break
            else:
                self._has_given_up = True
                return

    def _extend(self, connection: Connection, numbers: range, queued: int) -> tuple[int, bool]:
        """How many of the numbers are queued afterwards, and whether any is still to be answered."""
        crawl_id, max_misses = self.run.crawl.id, self._bounds.max_misses
        unanswered = queue.count(connection, crawl_id, State.WAITING, State.LEASED, at_most=_QUEUED_AHEAD)
        end = min(queued + _QUEUED_AHEAD, len(numbers)) if unanswered < _QUEUED_AHEAD else queued
        if self._may_be_paged and self.run.counts.total() < _PAGES_AHEAD and (unanswered or not queued):
            end = max(queued, min(end, _PAGES_AHEAD))  # the first answers show whether it is
        if self._runs_out():
            listed = (max(self._last_listing, numbers.start) - numbers.start) // numbers.step + 1
            end = max(queued, min(end, listed + _PAGES_AHEAD))
        elif max_misses is not None:
            highest = archives.highest_kept(connection, crawl_id, numbers.start, numbers[queued] - 1)
            up_to_last_hit = 0 if highest is None else (highest - numbers.start) // numbers.step + 1
            end = max(queued, min(end, up_to_last_hit + max_misses))
        tasks = [NewTask(self._template.key(n), cost=n, number=n) for n in numbers[queued:end]]
        queue.add(connection, crawl_id, tasks)
        return end, unanswered > 0

    def _runs_out(self) -> bool:
        """Whether the numbers are a listing's pages. Those have no gaps, unlike an archive's documents."""
        lists = self._listing_pages * _PAGES_AHEAD >= max(self._other_pages, 1)
        return self._is_paged and lists and self.arguments.max_misses is None

    def _judge_as_page(self, visit: Visit) -> None:
        if records := _records_of(visit):
            self._is_paged |= visit.body.lstrip().startswith((b"[", b"{"))
            if not self._is_paged and self._listing_pages < _PAGES_AHEAD:
                number = visit.task.number or 0
                self._is_paged = misses.is_numbered_page(visit, number, self._template.address(number + 1))
            self._listing_pages += 1
        elif self._runs_out():
            misses.judge_as_listing(visit)
        if records or self._runs_out():
            misses.judge_as_page(visit, records)
        self._other_pages += not records

    def request_for(self, task: Task) -> Request:
        self._learn_keys(self._template.address(task.number or 1))
        request = self.fetch(task, task.address)
        if task.hint(indexes.DOCUMENT) or request.meta.get(FROM_STORE):
            return request
        if self.arguments.form:
            return request.replace(callback=self._submit_form, meta=request.meta | {CALLBACK_FETCHES: True})
        return request.replace(callback=self._parse_index) if self.arguments.follow else request

    async def _submit_form(self, response: Response) -> AsyncIterator[Visit]:
        task, template = response.meta[TASK], self._template
        with suppress(Postponed):
            async with self._form_in_use:
                url, values = template.address(task.number), template.form_values(task.number)
                visit = await self._fetcher.submit(task, url, values)
                if self.arguments.follow:
                    await self._walker.walk(visit)
            yield visit

    async def _parse_index(self, response: Response) -> AsyncIterator[Visit]:
        with suppress(Postponed):
            await self._walker.walk(visit := visit_of(response.meta[TASK], response))
            yield visit

    def process_visit(self, visit: Visit) -> None:
        task = visit.task
        if self.arguments.form and not task.depth:
            visit.url = task.url  # every answer to a form comes from the same address
        if not task.depth:
            misses.judge(visit, self._template.written(task.number or 0))
            if self._template.is_dated or self.arguments.form:
                misses.judge_as_listing(visit)
            if self._may_be_paged and visit.prepared:
                self._judge_as_page(visit)
        elif visit.prepared:  # what an index links to should be there, so a failure keeps its own outcome
            misses.judge(visit, task.url.rstrip("/").rpartition("/")[2])
        if visit.prepared:
            visit.url = task.url  # its own address, wherever that redirects
        self._refusals = self._refusals + 1 if visit.outcome in _REFUSALS else 0
        if self._refusals == _REFUSALS_IN_A_ROW:
            cause = f"{_REFUSALS_IN_A_ROW} addresses in a row failed, the last with {visit.outcome}"
            self.run.halt(WebmineError(f"{cause}.", "Run it again later to go on."))

    def before_saving(self, connection: Connection, visits: list[Visit]) -> None:
        crawl = self.run.crawl
        indexes.set_aside_repeats(connection, crawl.id, visits)
        documents = [visit for visit in visits if visit.outcome != Outcome.INDEX]
        misses.set_aside_repeated_pages(connection, crawl.id, documents)
        listing = (visit.task.number or 0 for visit in documents if visit.prepared and _records_of(visit))
        self._last_listing = max([self._last_listing, *listing])
        replies = misses.set_aside_stock_replies(connection, crawl.id, documents)
        if self._usual_replies is not None and replies - self._usual_replies:
            # A new reply may mean that the archive is down. Then numbers that it does have get it too.
            archives.fetch_stored_again(connection, crawl.id, crawl.round, FEWEST)
            self._usual_replies = None

    def after_saving(self, connection: Connection, visits: list[Visit]) -> None:
        queue.add(connection, self.run.crawl.id, [task for visit in visits for task in visit.found])

    def closing_analysis(self) -> list[RenderableType]:
        template, lines = self._template, list[RenderableType]()
        with self.run.store.read() as connection:
            highest = archives.highest_kept(connection, self.run.crawl.id)
            if highest is not None and template.placeholders:
                what = "Latest day" if template.is_dated else "Highest number"
                lines.append(f"{what} stored: {template.shown(highest)}")
            lines += self._save_scans(connection)
        if self._has_given_up and self._runs_out():
            lines.append("Stopped where the listing's pages ran out.")
        elif self._has_given_up:
            lines.append(f"Stopped after {self._bounds.max_misses:,} missing in a row (max_misses).")
        if left_out := self.crawler.stats.get_value(indexes.LEFT_OUT):
            lines.append(f"Warning: links that were not followed, being scripts or nofollow: {left_out:,}")
        return [*lines, *self._walker.warnings()]

    def _save_scans(self, connection: Connection) -> list[str]:
        folder, saved = scans_folder(self.run.collection), 0
        for number, row_id, source in archives.scans(connection, self.run.crawl.id):
            name = self._template.shown(number) + (f"-{row_id}" if self.arguments.follow else "")
            with atomic_write(folder / f"{name}.pdf", tidy=not saved) as draft:
                draft.write_bytes(source.body)
            saved += 1
        return [f"Scans without a text layer: {saved:,}, kept in {folder}"] if saved else []


def _records_of(visit: Visit) -> bytes:
    """Packed; empty if it lists nothing."""
    return (visit.reading and visit.reading.parts and visit.reading.parts[1]) or b""
