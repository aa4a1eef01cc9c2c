"""A run's digest. Its pages are compared in the worker processes, as they were read."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from scrapy import signals

from webmine.crawling.spider import MiningSpider
from webmine.errors import InputError
from webmine.features.changes import (
    Closing,
    Comparison,
    Digest,
    absences,
    load_digests,
    note_changes,
    note_tier_moves,
    set_failure,
)

_SETTING = "WEBMINE_VERSIONS"


class Digesting:
    def __init__(self, spider: MiningSpider[Any]) -> None:
        self._spider, self._session = spider, spider.session
        self._digest_id: int | None = None
        typed = str(spider.crawler.settings[_SETTING]).strip()
        self._versions = int(typed) if typed.isdecimal() and len(typed) < 10 else 0
        if not self._versions and typed != "0":
            self._session.halt(InputError(f"{_SETTING} must be a whole number, 0 or more, not {typed!r}."))
        spider.crawler.signals.connect(self._note_loop, signals.spider_opened)

    def mark_gone(self) -> None:
        with self._session.store.write() as connection:
            absences.mark_gone(connection, self._closing())

    def note_pages(self) -> None:
        """Find the new, changed and gone pages. It blocks, so it belongs in the closing's thread."""
        self._digest_id = note_changes(self._session.store, self._closing(), self._versions, self._submit)

    def finish(self) -> Digest | None:
        """Add what is known only after the ranking. Return the digest with its counts."""
        if self._digest_id is None:
            return None
        with self._session.store.write() as connection:
            note_tier_moves(connection, self._closing(), self._digest_id)
            if self._session.failure:
                set_failure(connection, self._digest_id, self._session.failure)
            return load_digests(connection, [self._digest_id], 0)[0]

    def _closing(self) -> Closing:
        session = self._session
        return Closing(
            self._spider.arguments.collection, session.run_id, session.crawl.id, session.crawl.round
        )

    def _note_loop(self) -> None:
        self._loop = asyncio.get_event_loop()

    def _submit(self, work: Callable[..., Comparison], *arguments: Any) -> Future[Comparison]:
        return asyncio.run_coroutine_threadsafe(self._spider.pool.run(work, *arguments), self._loop)
