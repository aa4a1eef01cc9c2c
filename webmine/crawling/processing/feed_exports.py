"""Scrapy's feed exports (-O), less the pages that turn out to be a site's notice."""

import asyncio
import pickle
import tempfile
import time
from functools import cached_property
from typing import IO, Any

from itemadapter import ItemAdapter
from scrapy import Spider
from scrapy.extensions.feedexport import FeedExporter

from webmine.crawling.current import mining_spider
from webmine.crawling.spider import MiningSpider
from webmine.store import pages
from webmine.store.frontier import held

_POLL_SECONDS = 0.05
_WAIT_FOR_ANOTHER_WORKER = 60


class StoredPagesExporter(FeedExporter):
    """A page that may be a notice waits on disk, and is written at the end if the store has kept it."""

    _waiting_count = 0

    @cached_property
    def _waiting(self) -> IO[bytes]:
        return tempfile.TemporaryFile()

    def item_scraped(self, item: Any, spider: Spider) -> None:
        mining = mining_spider(self.crawler)
        url = ItemAdapter(item).get("url") if ItemAdapter.is_item(item) else None
        if mining and isinstance(url, str) and (digest := mining.recorder.notice_guard.in_doubt.get(url)):
            self._waiting.write(pickle.dumps((url, digest, item)))
            self._waiting_count += 1
        else:
            super().item_scraped(item, spider)

    async def close_spider(self, spider: Spider) -> None:
        try:
            if self._waiting_count and (mining := mining_spider(self.crawler)):
                await _until_settled(mining)
                self._write_kept(mining, spider)
        finally:
            await super().close_spider(spider)

    def _write_kept(self, mining: MiningSpider[Any], spider: Spider) -> None:
        with self._waiting as waiting, mining.session.store.read() as connection:
            waiting.seek(0)
            for _ in range(self._waiting_count):
                url, digest, item = pickle.load(waiting)
                stored = pages.find_page(connection, mining.arguments.collection, url)
                if stored and stored.digest == digest:
                    super().item_scraped(item, spider)


async def _until_settled(spider: MiningSpider[Any]) -> None:
    """An interrupted run settles nothing. Of workers that share a crawl, one settles for all."""
    session, deadline = spider.session, time.monotonic() + _WAIT_FOR_ANOTHER_WORKER
    while True:
        await asyncio.sleep(_POLL_SECONDS)  # the closer gets the same signal, and notes how the run ended
        if session.is_closer or session.was_cut_short:
            if spider.recorder.notice_guard.is_settled:
                return
        elif not session.is_complete or time.monotonic() > deadline:
            return
        else:
            with session.store.read() as connection:
                if not held.replacements(connection, session.crawl.id):
                    return
