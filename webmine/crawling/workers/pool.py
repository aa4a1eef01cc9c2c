"""Processes for page work. Each has a pool to itself, so a hang or a crash is one page's alone."""

import asyncio
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from ctypes import c_double
from typing import Any, TypeVar

import psutil

from webmine.outcomes import NotRead, Outcome
from webmine.pages.pdf.ocr_settings import OcrSettings, read_settings, time_listeners, use_settings

T = TypeVar("T")


class WorkerPool:
    """Callers wait for a free worker, which holds the downloads back too.

    `timeout` is for one piece of work. It starts anew after each page of a scan, which has its own limit.
    """

    def __init__(self, size: int, timeout: float, ocr: OcrSettings | None = None) -> None:
        self._timeout = timeout
        self._workers = [_Worker(ocr or read_settings()) for _ in range(max(size, 1))]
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
    def __init__(self, ocr: OcrSettings) -> None:
        self._ocr = ocr
        self._ocr_ends = multiprocessing.RawValue(c_double)  # the process sets it before each page of a scan
        self._executor: ProcessPoolExecutor | None = None
        self._process: psutil.Process | None = None

    async def run(self, timeout: float, work: Callable[..., T], *arguments: Any) -> T:
        loop = asyncio.get_running_loop()
        try:
            if self._executor is None:
                self._executor = ProcessPoolExecutor(
                    1, multiprocessing.get_context("spawn"), _prepare_process, (self._ocr, self._ocr_ends)
                )
                self._process = psutil.Process(await loop.run_in_executor(self._executor, os.getpid))
            self._ocr_ends.value = time.monotonic()
            result = loop.run_in_executor(self._executor, work, *arguments)
            try:
                while not result.done():
                    if (left := self._ocr_ends.value + timeout - time.monotonic()) <= 0:
                        raise TimeoutError
                    await asyncio.wait([result], timeout=left)
                return result.result()
            finally:
                result.cancel()
        except (BrokenProcessPool, TimeoutError):
            self.stop()
            raise

    def stop(self) -> None:
        if self._process is not None:
            with suppress(psutil.NoSuchProcess):
                for process in (self._process, *self._process.children()):  # Tesseract may be running
                    process.kill()
        if self._executor is not None:
            self._executor.shutdown(cancel_futures=True)
        self._executor = self._process = None


def _prepare_process(ocr: OcrSettings, ocr_ends: c_double) -> None:
    use_settings(ocr)
    time_listeners.append(lambda seconds: setattr(ocr_ends, "value", time.monotonic() + seconds))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the crawl decides what Ctrl-C ends
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    if parent is not None:
        parent.join()
        os._exit(1)
