"""Scrapy's feed exports (-O), less the pages that turn out to be a site's notice."""

import asyncio
import pickle
import tempfile
import time
from typing import IO, Any

from itemadapter import ItemAdapter
from scrapy import Spider
from scrapy.extensions.feedexport import FeedExporter

from webmine.crawling.run import Run, run_of
from webmine.crawling.visit import Visit
from webmine.items import Page
from webmine.store import pages
from webmine.store.frontier import held

_WAIT_FOR_ANOTHER_WORKER = 60


class StoredPagesExporter(FeedExporter):
    """A page that may be a notice waits on disk, and is written at the end if the store has kept it."""

    _waiting: IO[bytes] | None = None

    def item_scraped(self, item: Any, spider: Spider) -> None:
        run = run_of(self.crawler)
        url = ItemAdapter(item).get("url") if ItemAdapter.is_item(item) else None
        if run and isinstance(url, str) and (digest := run.recorder.notice_guard.in_doubt.get(url)):
            self._waiting = self._waiting or tempfile.TemporaryFile()  # noqa: SIM115
            page = Page(**item) if isinstance(item, Visit) else item  # without its unedited source
            self._waiting.write(pickle.dumps((url, digest, page)))
        else:
            super().item_scraped(item, spider)

    async def close_spider(self, spider: Spider) -> None:
        try:
            if self._waiting and (run := run_of(self.crawler)):
                await _until_settled(run)
                self._write_kept(self._waiting, run, spider)
        finally:
            await super().close_spider(spider)

    def _write_kept(self, waiting: IO[bytes], run: Run, spider: Spider) -> None:
        end = waiting.tell()
        waiting.seek(0)
        with waiting, run.store.read() as connection:
            while waiting.tell() < end:
                url, digest, item = pickle.load(waiting)
                stored = pages.find_page(connection, run.collection.name, url)
                if stored and stored.digest == digest:
                    super().item_scraped(item, spider)


async def _until_settled(run: Run) -> None:
    """An interrupted run settles nothing. Of workers that share a crawl, one settles for all."""
    await run.settled.wait()
    deadline = time.monotonic() + _WAIT_FOR_ANOTHER_WORKER
    while run.is_complete and not run.does_closing and time.monotonic() < deadline:
        with run.store.read() as connection:
            if not held.replacements(connection, run.crawl.id):
                return
        await asyncio.sleep(0.05)
