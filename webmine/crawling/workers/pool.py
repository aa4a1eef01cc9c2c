"""Two lanes of processes: one for pages, and one of lower priority for the pages of scans.

So OCR takes every core that is idle, and little of one that is not.
"""

import asyncio
import hashlib
import json
import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from webmine.crawling.workers.processes import Processes
from webmine.crawling.workers.serving import Lane, read_scanned_page
from webmine.outcomes import NotRead, Outcome
from webmine.pages.pdf.handing_over import KnownScans, OcrWanted, ScannedPage, without_ocr
from webmine.pages.pdf.ocr_settings import OcrSettings, read_settings
from webmine.pages.pdf.reflow import PrintedLine

if TYPE_CHECKING:
    from webmine.store.database import Collection

T = TypeVar("T")
_NICENESS = 6  # a quarter of an ordinary weight; with less, OCR would time out on a busy machine
_IDLE_SECONDS = 30  # after which the processes for scans give their memory back


def unfinished_scans(collection: "Collection") -> Path:
    """The folder of the pages that OCR has read, of files that it has not finished."""
    name = hashlib.sha256(collection.name.encode(errors="replace")).hexdigest()[:16]
    return collection.store.directory / "ocr" / name


class WorkerPool:
    """Callers wait for a free worker, which holds the downloads back too.

    `timeout` is for one piece of work; each page of a scan has its own limit. With a `folder`, the pages of a
    scan are kept there until all are read.
    """

    def __init__(
        self, size: int, timeout: float, ocr: OcrSettings | None = None, folder: Path | None = None
    ) -> None:
        self._ocr, self._folder = ocr or read_settings(), folder
        self._pages = Processes(size, Lane("webmine.crawling.workers.page_work", timeout, self._ocr))
        self._scans = Processes(
            size, Lane("webmine.pages.pdf.reader", timeout + self._ocr.timeout, self._ocr, _NICENESS)
        )
        self._files = self._pages_done = self._pages_wanted = 0
        self._idling: asyncio.TimerHandle | None = None

    @property
    def ocr_progress(self) -> str:
        """Empty while no scan is being read."""
        return f"OCR: {self._pages_done:,} of {self._pages_wanted:,} scanned pages" if self._files else ""

    async def run(
        self,
        work: Callable[..., T],
        *arguments: Any,
        during_ocr: Callable[[], AbstractContextManager[Any]] = nullcontext,
    ) -> T:
        """Work that meets a scan is done again once the scan has been read."""
        known: KnownScans = {}
        while isinstance(result := await self._attempt(known, work, arguments), OcrWanted):
            with during_ocr():
                known[result.key] = await self._read_scan(result)
        return result

    def close(self) -> None:
        if self._idling:
            self._idling.cancel()
        self._pages.close()
        self._scans.close()

    async def _attempt(self, known: KnownScans, work: Callable[..., T], arguments: Any) -> T | OcrWanted:
        try:
            result = await self._pages.run(without_ocr, known, work, *arguments)
        except Exception:  # and not a cancellation
            self._forget(known)
            raise
        if not isinstance(result, OcrWanted):
            self._forget(known)
        return result

    async def _read_scan(self, wanted: OcrWanted) -> dict[int, ScannedPage]:
        if self._idling:
            self._idling.cancel()
        self._files += 1
        self._pages_wanted += len(wanted.numbers)
        try:
            pages = await asyncio.gather(*(self._read_page(wanted, number) for number in wanted.numbers))
        finally:
            self._files -= 1
            if not self._files:
                self._idling = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._scans.close)
        return dict(zip(wanted.numbers, pages, strict=True))

    async def _read_page(self, wanted: OcrWanted, number: int) -> ScannedPage:
        name = f"{number}-{hashlib.sha256(self._ocr.languages.encode()).hexdigest()[:8]}.json"
        path = self._folder and self._folder / wanted.key / name
        page: ScannedPage | None = _load(path) if path else None
        try:
            if page is None:
                page = await self._scans.run(read_scanned_page, wanted.data, number)
                if path and not isinstance(page, str):
                    _save(path, page)
        except NotRead as failure:
            is_slow = failure.outcome == Outcome.TIMEOUT
            page = (
                f"OCR took over WEBMINE_OCR_TIMEOUT ({self._ocr.timeout:g} s)" if is_slow else failure.detail
            )
        self._pages_done += 1
        return page

    def _forget(self, known: KnownScans) -> None:
        if known and self._folder:
            for key in known:
                shutil.rmtree(self._folder / key, ignore_errors=True)
            with suppress(OSError):  # others are unfinished
                self._folder.rmdir()


def _save(path: Path, lines: list[PrintedLine]) -> None:
    with suppress(OSError):  # it only saves time after a kill
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(list(map(astuple, lines))))


def _load(path: Path) -> list[PrintedLine] | None:
    try:
        return list(map(PrintedLine.from_values, json.loads(path.read_text())))
    except (OSError, ValueError, TypeError):  # a kill may have cut it short
        return None
