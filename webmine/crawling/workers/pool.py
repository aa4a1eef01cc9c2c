"""Processes for page work. Each has a pool to itself, so a hang or a crash is one page's alone."""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import Any, TypeVar

import psutil

from webmine.outcomes import NotRead, Outcome

T = TypeVar("T")


class WorkerPool:
    """Callers wait for a free worker, which holds the downloads back too."""

    def __init__(self, size: int, timeout: float) -> None:
        self._timeout = timeout
        self._workers = [_Worker() for _ in range(max(size, 1))]
        # The last one used is taken first, so a slow crawl starts few processes.
        self._idle: asyncio.LifoQueue[_Worker] = asyncio.LifoQueue()
        for worker in self._workers:
            self._idle.put_nowait(worker)

    async def run(self, work: Callable[..., T], *arguments: Any) -> T:
        worker = await self._idle.get()
        try:
            for _attempt in range(2):  # the first death may not be this page's fault
                with suppress(BrokenProcessPool):
                    return await worker.run(self._timeout, work, *arguments)
            raise NotRead(Outcome.UNREADABLE, "it crashed the reader")
        except TimeoutError:
            raise NotRead(
                Outcome.TIMEOUT, f"reading took over WEBMINE_READ_TIMEOUT ({self._timeout:g} s)"
            ) from None
        finally:
            self._idle.put_nowait(worker)

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()


class _Worker:
    def __init__(self) -> None:
        self._executor: ProcessPoolExecutor | None = None
        self._process: psutil.Process | None = None

    async def run(self, timeout: float, work: Callable[..., T], *arguments: Any) -> T:
        loop = asyncio.get_running_loop()
        try:
            if self._executor is None:
                self._executor = ProcessPoolExecutor(
                    1, multiprocessing.get_context("spawn"), _prepare_process
                )
                self._process = psutil.Process(await loop.run_in_executor(self._executor, os.getpid))
            return await asyncio.wait_for(loop.run_in_executor(self._executor, work, *arguments), timeout)
        except (BrokenProcessPool, TimeoutError):
            self.stop()
            raise

    def stop(self) -> None:
        if self._process is not None:
            with suppress(psutil.NoSuchProcess):
                self._process.kill()
        if self._executor is not None:
            self._executor.shutdown(cancel_futures=True)
        self._executor = self._process = None


def _prepare_process() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the crawl decides what Ctrl-C ends
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    if parent is not None:
        parent.join()
        os._exit(1)
