"""The end of a crawl: its table of outcomes, its exit status, and the start of the closing analysis."""

import asyncio
from typing import Any

from webmine.crawling.closing import closing_table
from webmine.crawling.processing import signals
from webmine.crawling.spider import MiningSpider
from webmine.errors import WebmineError
from webmine.features.housekeeping import finish_tidying
from webmine.store import runs
from webmine.store.database import Collection
from webmine.store.duplicates import fold_aliases
from webmine.store.frontier import crawls

_HEARTBEAT_SECONDS = 5


class Closer:
    def __init__(self, spider: MiningSpider[Any]) -> None:
        self._spider = spider
        self._session = spider.session

    async def close(self, reason: str) -> None:
        session = self._session
        self._spider.note_end(reason)
        if not (session.is_closer or session.was_cut_short):
            session.summary.append(closing_table(session.counts))
            if session.is_complete:
                session.summary.append("Another worker does the closing analysis.")
            return
        closing = asyncio.ensure_future(asyncio.to_thread(self._close))
        while (await asyncio.wait([closing], timeout=_HEARTBEAT_SECONDS))[1]:
            await asyncio.to_thread(session.attempt, "heartbeat", self._beat)

    def _close(self) -> None:
        session = self._session
        is_whole = session.is_complete and not session.failure
        session.attempt("comparison of changed pages", self._spider.recorder.notice_guard.settle)
        session.attempt("folding of aliases", lambda: fold_aliases(session.store, session.crawl.id))
        session.attempt("tidying after deleted pages", self._tidy)
        session.attempt("count of outcomes", self._count)
        session.attempt("closing analysis", lambda: signals.send(session.crawler, signals.crawl_ended))
        if is_whole:
            session.attempt("closing", lambda: session.write_now(crawls.finish, session.crawl))

    def _beat(self) -> None:
        self._session.write_now(runs.update_run, self._session.run_id, runs.Status.RUNNING)

    def _tidy(self) -> None:
        store, collection = self._session.store, self._spider.arguments.collection
        self._session.summary += finish_tidying(Collection(store, collection), renews_analyses=False)

    def _count(self) -> None:
        session = self._session
        with session.store.read() as connection:
            counts = crawls.outcome_counts(connection, session.crawl.id, session.crawl.round)
            problem = self._spider.explain_failure(connection, counts)
        session.summary += self._spider.describe_outcomes(counts)
        if problem:
            session.fail(WebmineError(problem))
