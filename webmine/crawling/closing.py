"""The end of a run: held changes are settled, and it says what became of its addresses."""

import asyncio
import ctypes
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress

from rich import box
from rich.console import RenderableType
from rich.table import Table
from scrapy import signals

from webmine.crawling import hooks
from webmine.crawling.download.cookies import COOKIES_USED
from webmine.crawling.run import Run
from webmine.crawling.visit import Visit
from webmine.errors import WebmineError
from webmine.outcomes import ADVICE
from webmine.pages.metadata.fields import Fields
from webmine.pages.sources import PICKS_NO_TEXT
from webmine.store import runs
from webmine.store.duplicates import fold_aliases
from webmine.store.frontier import crawls

_HEARTBEAT_SECONDS = 5
_GLANCE_SECONDS = 0.1


class _Interrupted(BaseException):
    """Ctrl-C, in the thread of the closing."""


class Closer:
    _watching: asyncio.Task[None] | None = None

    def __init__(self, run: Run) -> None:
        self._run, self._selectors = run, SelectorWatch(run.reading_options.fields)
        run.on_visit.insert(0, self._selectors.note)
        run.crawler.signals.connect(self._open, signals.spider_opened)
        run.crawler.signals.connect(self._close, signals.spider_closed)
        run.crawler.signals.connect(self._end, signals.engine_stopped)

    async def _end(self) -> None:
        """After Ctrl-C, Scrapy does not wait for a closing that has begun."""
        async with self._run.closing:
            self._run.pool.close()
            self._run.end()

    def _open(self) -> None:
        self._watching = asyncio.ensure_future(self._run.cut_off_when_stopping())

    async def _close(self, reason: str) -> None:
        run = self._run
        if self._watching:
            self._watching.cancel()
        try:
            await run.recorder.flush()
            run.note_end(reason)
            run.is_whole = run.is_complete and not run.failure
            if run.does_closing:
                await in_thread(run, self._settle)
            else:
                run.summary.append(_table_of(run.counts))
                if run.is_complete:
                    run.summary.append("Another worker does the closing analysis.")
        finally:
            run.settled.set()

    def _settle(self, run: Run) -> None:
        with run.attempting("comparison of changed pages"):
            run.recorder.notice_guard.settle()
        with run.attempting("folding of aliases"):
            fold_aliases(run.store, run.crawl.id)
        with run.attempting("tidying after deleted pages"):
            for tidy in hooks.tidying:
                tidy(run)
        with run.attempting("count of outcomes"):
            self._count(run)
        if not run.is_analysed:
            finish_round(run)

    def _count(self, run: Run) -> None:
        with run.store.read() as connection:
            counts = crawls.outcome_counts(connection, run.crawl.id, run.crawl.round)
            problem = run.explain_failure(connection, counts)
        if counts or not run.is_plain:  # whose items may all be for the feeds
            run.summary[:0] = [_table_of(counts), *self._selectors.warnings()]
        if run.cookies and counts and not run.crawler.stats.get_value(COOKIES_USED):
            run.summary.append("Warning: none of the cookies in the file is for a host that was fetched.")
        if problem:
            run.fail(WebmineError(problem))


async def in_thread(run: Run, work: Callable[[Run], None]) -> None:
    """Do long work off the reactor, while other runs can still see that this one is alive.

    Ctrl-C ends it as it would in the main thread, and leaves the closing to the next run.
    """
    threads: list[int] = []

    def work_until_interrupted() -> None:
        with suppress(_Interrupted):
            threads.append(threading.get_ident())
            try:
                work(run)
            finally:
                threads.clear()

    run.loop = asyncio.get_running_loop()
    async with run.closing:
        working = asyncio.ensure_future(asyncio.to_thread(work_until_interrupted))
        beating = asyncio.ensure_future(_keep_beating(run))
        while (await asyncio.wait([working], timeout=_GLANCE_SECONDS))[1]:
            if not run.crawler.crawling and threads:
                run.is_complete = run.is_whole = run.is_closer = run.was_cut_short = False
                raise_in = ctypes.pythonapi.PyThreadState_SetAsyncExc
                raise_in(ctypes.c_ulong(threads.pop()), ctypes.py_object(_Interrupted))
        beating.cancel()


async def _keep_beating(run: Run) -> None:
    """In the store's own thread, so that no beat comes after the run's last word."""

    def beat() -> None:
        with run.attempting("heartbeat"):
            run.write_now(runs.update_run, run.run_id, runs.Status.RUNNING)

    while True:
        await asyncio.sleep(_HEARTBEAT_SECONDS)
        await run.loop.run_in_executor(run.store_thread, beat)


def finish_round(run: Run) -> None:
    """It comes last, so that the next run does the closing again if this one is killed in it."""
    if run.is_whole:
        with run.attempting("closing"):
            run.write_now(crawls.finish, run.crawl)


def _table_of(counts: Mapping[str, int]) -> RenderableType:
    if not counts:
        return "Nothing was fetched."
    table = Table("Outcome", "Addresses", "", box=box.SIMPLE_HEAD)
    table.columns[1].justify = "right"
    for outcome, count in sorted(counts.items(), key=lambda entry: -entry[1]):
        table.add_row(outcome, f"{count:,}", ADVICE.get(outcome, ""))
    return table


class SelectorWatch:
    """Tells the user of a selector, for a field or for the text, that has matched on no page."""

    def __init__(self, fields: Fields) -> None:
        self._unmatched = dict(fields)
        self._no_text: str | None = None  # what was said of a page that `css` or `xpath` did not match
        self._has_read_page = self._has_read_html = False

    def note(self, visit: Visit) -> None:
        if visit.detail.endswith(PICKS_NO_TEXT):
            self._no_text = visit.detail
        if visit.prepared:
            self._has_read_page = True
            self._has_read_html |= "html" in visit.content_type
            for name in visit.fields:
                self._unmatched.pop(name, None)

    def warnings(self) -> list[str]:
        warnings = [
            f"Warning: the field {name!r} ({selector.expression}) matched nothing on any of the pages read."
            for name, selector in self._unmatched.items()
            if self._has_read_page
        ]
        if self._no_text and not self._has_read_html:
            warnings.append(f"Warning: {self._no_text} on any of the HTML pages read.")
        return warnings
