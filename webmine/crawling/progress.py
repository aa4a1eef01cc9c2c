"""A progress bar on a terminal, and a plain line now and then elsewhere."""

import asyncio
import logging
import sys
import time
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bar
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.log import get_scrapy_root_handler

from webmine.crawling.run import Run, run_of
from webmine.outcomes import describe_counts

logger = logging.getLogger(__name__)
_REDRAW_SECONDS = 0.2
_LOG_SECONDS = 10


class Progress:
    _showing: asyncio.Task[None] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        progress = cls()
        crawler.signals.connect(progress._start, signals.spider_opened)
        crawler.signals.connect(progress._stop, signals.spider_closed)
        return progress

    def _start(self, sender: Crawler) -> None:
        if run := run_of(sender):
            self._showing = asyncio.ensure_future((_draw if sys.stderr.isatty() else _log)(run))

    async def _stop(self) -> None:
        if self._showing is not None:
            self._showing.cancel()
            await asyncio.wait([self._showing])


async def _log(run: Run) -> None:
    due, was_scanning = time.monotonic() + _LOG_SECONDS, False
    while True:
        await asyncio.sleep(_REDRAW_SECONDS)
        scans = run.pool.ocr_progress
        if (run.counts or scans) and (time.monotonic() >= due or (scans and not was_scanning)):
            done = describe_counts(run.counts) or "nothing"
            logger.info("So far %s; %s queued.%s", done, f"{run.remaining:,}", scans and f" {scans}.")
            due, was_scanning = time.monotonic() + _LOG_SECONDS, was_scanning or bool(scans)


async def _draw(run: Run) -> None:
    columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}"))
    handler, terminal = get_scrapy_root_handler(), sys.stderr
    bar = Bar(*columns, console=Console(file=terminal), transient=True, redirect_stdout=False)
    with bar:
        task = bar.add_task("starting", total=None)
        # The bar has replaced sys.stderr with a stream that prints above it.
        logs_here = isinstance(handler, logging.StreamHandler) and handler.stream is terminal
        if logs_here:
            handler.setStream(sys.stderr)  # type: ignore[union-attr]
        try:
            while True:
                done = run.counts.total()
                if said := "; ".join(filter(None, [run.pool.ocr_progress, describe_counts(run.counts, 3)])):
                    bar.update(task, completed=done, total=max(run.expected, done), description=said)
                await asyncio.sleep(_REDRAW_SECONDS)
        finally:
            if logs_here:
                handler.setStream(terminal)  # type: ignore[union-attr]
