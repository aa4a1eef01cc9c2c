"""The part of a run that meets the store: its transactions, its record, and whether it should go on."""

import asyncio
import logging
import math
import os
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar

from rich.console import RenderableType
from scrapy.crawler import Crawler
from sqlalchemy import Connection

from webmine.errors import Hint, Message, StoreError, WebmineError
from webmine.store import runs
from webmine.store.database import Collection, Store, StoreUnavailable
from webmine.store.frontier.crawls import Crawl
from webmine.store.frontier.queue import Task
from webmine.urls import without_secrets

logger = logging.getLogger(__name__)
P = ParamSpec("P")
T = TypeVar("T")
_GLANCE_SECONDS = 0.2
_GRACE_SECONDS = 1
_MAX_RECORDED_ARGUMENT = 20_000
_MOST_WARNINGS = 20
_WARNING = "Warning: "  # begins a line of the summary


class Postponed(Exception):
    """The run is ending. The address stays in the frontier for the next one."""


class _LoggedWarnings(logging.Handler):
    """Keeps the first different warnings of our own code."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: dict[Any, None] = {}

    def emit(self, record: logging.LogRecord) -> None:
        is_ours = record.name.partition(".")[0] in ("webmine", "spiders", "pipelines")
        if is_ours and record.levelno == logging.WARNING and len(self.messages) < _MOST_WARNINGS:
            self.messages[record.getMessage() if record.args else record.msg] = None


class Session:
    collection: Collection
    crawl: Crawl

    def __init__(self, crawler: Crawler, spider: str, given: dict[str, Any]) -> None:
        self.crawler, self.spider, self.given = crawler, spider, given
        # Arguments that begin with an underscore are Scrapyd's, or a job's own.
        self.typed = {"collection": spider} | {key: given[key] for key in given if not key.startswith("_")}
        self.store = Store(crawler.settings.get("WEBMINE_DIR"), crawler.settings.get("WEBMINE_DB"))
        self.in_flight: dict[int, Task] = {}
        self.awaiting_ocr: dict[int, int] = {}  # of those, the ones that hold no place, with their bytes
        self.counts: Counter[str] = Counter()
        self.expected = 0  # addresses done and queued, as of the last heartbeat
        self.progressed = asyncio.Event()  # addresses were added or acknowledged
        self.failure: str | None = None
        self.is_complete = False  # nothing is left to fetch
        self.is_closer = False  # of the runs that share a complete crawl, this one closes it
        self.was_cut_short = False  # by one of Scrapy's CLOSESPIDER limits
        self.is_whole = False  # it is complete, and nothing had failed by then
        self.summary: list[RenderableType] = []
        self._halted = False
        self._time_limits: set[asyncio.Timeout] = set()
        self._is_cut_off = False
        self._patience = crawler.settings.getfloat("WEBMINE_STORE_PATIENCE")
        self.store_thread = ThreadPoolExecutor(1, "store")
        shown = {_recordable(key): _recordable(value) for key, value in self.typed.items()}
        for key in shown:
            if "cookie" in key.lower() and not os.path.isfile(os.path.expanduser(shown[key])):
                shown[key] = "***"  # the cookies themselves, typed in place of their file
        self.run_id = self.write_now(runs.start_run, spider, shown["collection"], shown, given.get("_job"))
        self._logged = _LoggedWarnings()
        logging.getLogger().addHandler(self._logged)

    @property
    def is_stopping(self) -> bool:
        return self._halted or not self.crawler.crawling

    @property
    def does_closing(self) -> bool:
        return self.is_closer or self.was_cut_short

    @property
    def remaining(self) -> int:
        return 0 if self.is_complete else max(self.expected - self.counts.total(), 0)

    @property
    def status(self) -> runs.Status:
        """Once it has ended."""
        if self.failure:
            return runs.Status.FAILED
        return runs.Status.FINISHED if self.is_complete else runs.Status.STOPPED

    def fail(self, error: BaseException) -> None:
        """Give the run a non-zero status. The first cause is the one that is told."""
        if not isinstance(error, WebmineError):
            logger.error("Unexpected error", exc_info=error)
            error = WebmineError(f"Unexpected error: {error!r}")
        self.failure = self.failure or _recordable_message(error.message)

    @contextmanager
    def attempting(self, step: str) -> Iterator[None]:
        """One step of the closing. If it fails, so does the run, but the later steps are still done."""
        try:
            yield
        except Exception as error:
            if not isinstance(error, WebmineError):
                logger.exception("The %s failed", step)
                error = WebmineError(str(error))
            self.fail(WebmineError(f"The pages are stored, but the {step} failed: {error.cause}", error.hint))

    @contextmanager
    def halting_on_error(self) -> Iterator[None]:
        """For work whose error nobody else would see."""
        try:
            yield
        except Postponed:
            pass
        except Exception as error:
            self.halt(error)

    def halt(self, error: BaseException | None = None) -> None:
        """Take no more work."""
        if error is not None:
            self.fail(error)
        self._halted = True
        self.progressed.set()

    async def sleep(self, seconds: float) -> None:
        """Wait, but not past Ctrl-C."""
        until = time.monotonic() + seconds
        while not self.is_stopping:
            if (left := until - time.monotonic()) <= 0:
                return
            await asyncio.sleep(min(left, _GLANCE_SECONDS))
        raise Postponed

    @asynccontextmanager
    async def until_cut_off(self) -> AsyncIterator[None]:
        """For work that may take long, and that the next run can do again. Raises Postponed."""
        limit = asyncio.timeout(0 if self._is_cut_off else None)
        try:
            async with limit:
                self._time_limits.add(limit)
                yield
        except TimeoutError:
            if limit.expired():
                raise Postponed from None
            raise
        finally:
            self._time_limits.discard(limit)

    async def cut_off_when_stopping(self) -> None:
        """What is about to be done may still be stored."""
        with suppress(Postponed):
            await self.sleep(math.inf)
        await asyncio.sleep(_GRACE_SECONDS)
        self._is_cut_off = True
        for limit in self._time_limits:
            limit.reschedule(0)

    async def write(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """One transaction, off the reactor and in order. It may run twice, so must be safe to repeat."""
        try:
            job = partial(self.write_now, work, *args, **kwargs)
            return await asyncio.get_running_loop().run_in_executor(self.store_thread, job)
        except StoreError as error:
            self.halt(error)
            raise Postponed from error

    def write_now(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Like write, but blocking. It waits for a database that is restarting."""
        give_up_at = time.monotonic() + self._patience
        pause = 0.05
        while True:
            try:
                with self.store.write() as connection:
                    return work(connection, *args, **kwargs)
            except StoreUnavailable as error:
                if time.monotonic() > give_up_at or self.is_stopping:
                    raise
                if pause == 0.2:
                    logger.warning("%s Trying again for up to %d seconds.", error, self._patience)
                time.sleep(pause)
                pause = min(2 * pause, 1)

    def end(self) -> None:
        """Record the true outcome. If even that fails, the next run finds this one dead."""
        self.store_thread.shutdown()
        logging.getLogger().removeHandler(self._logged)
        told = [line for line in self.summary if isinstance(line, str) and line.startswith(_WARNING)]
        warnings = dict.fromkeys(map(_recordable_message, [*told, *self._logged.messages]))
        with suppress(StoreError):
            self.write_now(
                runs.update_run,
                self.run_id,
                self.status,
                counts=dict(self.counts),
                remaining=self.remaining,
                error=self.failure,
                warnings=list(warnings),
            )
        self.store.close()


def _recordable_message(said: object) -> Message:
    message = Message(said if isinstance(said, str) else str(said))
    return Message(_recordable(message.cause.removeprefix(_WARNING)), Hint(*map(_recordable, message.hint)))


def _recordable(value: object) -> str:
    """The ampersand lets a password be found at the start of a form's values too."""
    text = without_secrets(f"&{value}")[1:][:_MAX_RECORDED_ARGUMENT]
    return text.encode(errors="replace").decode()
