"""Processes for page work. Each is watched alone, so a hang or a crash costs only the page that caused it."""

import asyncio
import math
import multiprocessing
import pickle
import socket
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from ctypes import c_double
from dataclasses import dataclass
from types import ModuleType
from typing import Any, TypeVar

import psutil

from webmine.crawling.workers.serving import LENGTH, Lane, pack_message, serve
from webmine.outcomes import NotRead, Outcome

T = TypeVar("T")
_PATIENCE = 0.25  # the seconds of unbroken work after which another process is worth its start
_BACKLOG = 24  # and so it is when this many calls wait for each process
_BUFFER_BYTES = 2**20


@dataclass(slots=True)
class _Call:
    work: Callable[..., Any]
    arguments: tuple[Any, ...]
    result: asyncio.Future[Any]
    has_crashed: bool = False

    def settle(self, value: Any = None, error: BaseException | None = None) -> None:
        if self.result.done():  # the caller has been cancelled
            return
        if error is None:
            self.result.set_result(value)
        else:
            self.result.set_exception(error)


class Processes:
    """They start as they are needed, also after `close`, so a small or slow crawl has only one."""

    def __init__(self, size: int, lane: Lane) -> None:
        self._size, self._lane = max(size, 1), lane
        self._workers: dict[_Worker, asyncio.Task[None]] = {}
        self._waiting: deque[_Call] = deque()
        self._growing: asyncio.TimerHandle | None = None

    async def run(self, work: Callable[..., T], *arguments: Any) -> T:
        result: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiting.append(_Call(work, arguments, result))
        self._hand_out()
        return await result

    def close(self) -> None:
        if self._growing:
            self._growing.cancel()
            self._growing = None
        for worker, watching in self._workers.items():
            worker.stop()
            watching.cancel()
        self._workers.clear()

    def _hand_out(self) -> None:
        while self._waiting and self._waiting[0].result.cancelled():
            self._waiting.popleft()
        if len(self._workers) < self._size and len(self._waiting) > _BACKLOG * len(self._workers):
            self._add_worker()
        # When all are busy, each gets its next call ahead, and need not wait for this process between two.
        for load in (0, 1) if len(self._workers) == self._size else (0,):
            for worker in self._workers:
                if worker.is_ready and len(worker.calls) == load and len(self._waiting) > load * self._size:
                    worker.give(self._waiting.popleft())
        if self._growing and not self._waiting:
            self._growing.cancel()
            self._growing = None
        elif self._waiting and not self._growing and any(worker.is_ready for worker in self._workers):
            self._growing = asyncio.get_running_loop().call_later(_PATIENCE, self._grow)

    def _grow(self) -> None:
        self._growing = None
        # After Ctrl-C all calls are cancelled, and a new process would outlive the loop that watches it.
        if len(self._workers) < self._size and not all(call.result.cancelled() for call in self._waiting):
            self._add_worker()
            self._hand_out()

    def _add_worker(self) -> None:
        worker = _Worker(self._lane)
        self._workers[worker] = asyncio.ensure_future(self._watch(worker))

    async def _watch(self, worker: "_Worker") -> None:
        try:
            await worker.connect()
            while True:
                self._hand_out()
                await worker.take_answer()
        except (EOFError, OSError):
            if worker.has_timed_out() and worker.calls:
                detail = f"reading took over WEBMINE_READ_TIMEOUT ({self._lane.timeout:g} s)"
                worker.calls.popleft().settle(error=NotRead(Outcome.TIMEOUT, detail))
            # A process that cannot even start is charged to a call too, or it would be started for ever.
            elif calls := worker.calls if worker.is_ready else self._waiting:
                if calls[0].has_crashed:  # the first death may not be this page's fault
                    calls.popleft().settle(error=NotRead(Outcome.UNREADABLE, "it crashed the reader"))
                else:
                    calls[0].has_crashed = True
        finally:
            worker.stop()
            self._workers.pop(worker, None)
        self._waiting.extendleft(reversed(worker.calls))
        self._hand_out()


@contextmanager
def _without_main_module() -> Iterator[None]:
    """A spawned process runs the main script again, and that of `scrapy` imports all of Scrapy."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


class _Worker:
    def __init__(self, lane: Lane) -> None:
        self.calls: deque[_Call] = deque()  # the first is being worked on
        self.is_ready = False
        self._deadline = multiprocessing.RawValue(c_double, math.inf)
        self._socket, theirs = socket.socketpair()
        with theirs:
            for end in (self._socket, theirs):
                end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER_BYTES)
            self._process = multiprocessing.get_context("spawn").Process(
                target=serve, args=(theirs, lane, self._deadline), daemon=True
            )
            with _without_main_module():
                self._process.start()

    async def connect(self) -> None:
        self._reader, self._writer = await asyncio.open_connection(sock=self._socket, limit=_BUFFER_BYTES)
        await self._receive()
        self.is_ready = True

    def give(self, call: _Call) -> None:
        try:
            self._writer.write(pack_message((call.work, call.arguments)))
        except Exception as error:  # it cannot be pickled
            call.settle(error=error)
        else:
            self.calls.append(call)

    async def take_answer(self) -> None:
        message = await self._receive()
        call = self.calls.popleft()
        try:
            call.settle(*pickle.loads(message))
        except Exception as error:
            call.settle(error=error)

    async def _receive(self) -> bytes:
        return await self._reader.readexactly(*LENGTH.unpack(await self._reader.readexactly(LENGTH.size)))

    def has_timed_out(self) -> bool:
        """Ask once it has hung up."""
        return time.monotonic() >= self._deadline.value

    def stop(self) -> None:
        if self._process.is_alive():
            with suppress(psutil.NoSuchProcess):
                watched = psutil.Process(self._process.pid)
                for process in (watched, *watched.children()):  # Tesseract may be running
                    process.kill()
            self._process.join()
        if self.is_ready:
            self.is_ready = False
            self._writer.close()
