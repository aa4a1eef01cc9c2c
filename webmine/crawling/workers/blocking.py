"""A worker process for code that has no event loop, or may be inside someone else's, as in a notebook."""

import asyncio
import math
import os
import threading
from collections.abc import Callable
from typing import Any, TypeVar

from webmine import settings
from webmine.crawling.workers.pool import WorkerPool
from webmine.errors import InputError

T = TypeVar("T")


class BlockingWorker:
    """Each call has WEBMINE_READ_TIMEOUT, as in a crawl. The process starts with the first."""

    def __init__(self) -> None:
        self._pool = WorkerPool(1, _read_timeout())
        self._loop, self._closed = asyncio.new_event_loop(), asyncio.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def run(self, work: Callable[..., T], *arguments: Any) -> T:
        return asyncio.run_coroutine_threadsafe(self._pool.run(work, *arguments), self._loop).result()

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
