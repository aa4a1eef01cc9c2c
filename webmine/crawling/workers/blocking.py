"""A worker process for code that has no event loop, or may be inside someone else's, as in a notebook."""

import asyncio
import math
import os
import threading
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from webmine import settings
from webmine.crawling.workers.pool import WorkerPool
from webmine.errors import InputError

T = TypeVar("T")
_GLANCE_SECONDS = 0.1


class NeedsOcr(Exception):
    """The work has met a scan, and the caller has better things to do first."""


def _refuse() -> NoReturn:
    raise NeedsOcr


class BlockingWorker:
    """Each call has WEBMINE_READ_TIMEOUT, as in a crawl. Only a scan takes more than one process."""

    def __init__(self, folder: Path | None = None) -> None:
        size = os.environ.get("WEBMINE_WORKERS") or str(settings.WEBMINE_WORKERS)
        if not size.isdecimal():
            raise InputError(f"WEBMINE_WORKERS must be a whole number, not {size!r}.")
        self._pool = WorkerPool(int(size), _read_timeout(), folder=folder)
        self._loop, self._closed = asyncio.new_event_loop(), asyncio.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def run(self, work: Callable[..., T], *arguments: Any, on_ocr: Callable[[str], None] | None) -> T:
        """`on_ocr` is told of each page of a scan, in the caller's thread. Without it, raises NeedsOcr."""
        job = self._pool.run(work, *arguments, during_ocr=nullcontext if on_ocr else _refuse)
        running, told = asyncio.run_coroutine_threadsafe(job, self._loop), ""
        while wait([running], _GLANCE_SECONDS).not_done:
            if on_ocr and (progress := self._pool.ocr_progress) not in ("", told):
                on_ocr(told := progress)
        return running.result()

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._closed.set)
        self._thread.join()

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._closed.wait())
            self._pool.close()


def _read_timeout() -> float:
    given = os.environ.get("WEBMINE_READ_TIMEOUT") or settings.WEBMINE_READ_TIMEOUT
    try:
        seconds = float(given)
    except ValueError:
        seconds = 0
    if not 0 < seconds < math.inf:
        raise InputError(f"WEBMINE_READ_TIMEOUT must be a number of seconds above 0, not {given!r}.")
    return seconds
