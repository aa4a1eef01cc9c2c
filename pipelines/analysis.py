"""The closing analysis: duplicates, tiers, clusters and the report, all read from the store."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any

from scrapy import signals

from webmine.crawling.closing import closing_table, verdict
from webmine.crawling.spider import MiningSpider
from webmine.errors import WebmineError
from webmine.library.duplicates import fold_aliases, mark_duplicates
from webmine.store import runs
from webmine.store.frontier import crawls

from .base import Pipeline

logger = logging.getLogger(__name__)


class ClosingAnalysisPipeline(Pipeline):
    def __init__(self, spider: MiningSpider[Any]) -> None:
        super().__init__(spider)
        self._session = spider.session
        self._store, self._collection = spider.session.store, spider.arguments.collection
        # close_spider methods run concurrently; this signal comes after all of them, and so after storage.
        spider.crawler.signals.connect(self._closed, signals.spider_closed)

    async def _closed(self, reason: str) -> None:
        session = self._session
        session.was_cut_short = reason.startswith("closespider_") and reason != "closespider_errorcount"
        if not (session.is_closer or session.was_cut_short):
            session.summary.append(closing_table(session.counts))
            if session.is_complete:
                session.summary.append("Another worker does the closing analysis.")
            return
        analysis = asyncio.ensure_future(asyncio.to_thread(self._analyse))
        while (await asyncio.wait([analysis], timeout=5))[1]:
            await asyncio.to_thread(self._attempt, "heartbeat", self._beat)

    def _analyse(self) -> None:
        session = self._session
        is_whole = session.is_complete and not session.failure
        self._attempt("folding of aliases", lambda: fold_aliases(self._store, session.crawl.id))
        self._attempt("count of outcomes", self._count)
        self._attempt("search for duplicates", self._mark_duplicates)
        self._attempt("ranking", self._closing_analysis)
        if self.spider.arguments.cluster:
            self._attempt("clustering", self._cluster)
        self._attempt("report", self._report)
        if is_whole:
            self._attempt("closing", lambda: session.write_now(crawls.finish, session.crawl))

    def _attempt(self, step: str, work: Callable[[], object]) -> None:
        try:
            work()
        except Exception as error:
            if not isinstance(error, WebmineError):
                logger.exception("The %s failed", step)
            self._session.fail(WebmineError(f"The pages are stored, but the {step} failed: {error}"))

    def _beat(self) -> None:
        self._session.write_now(runs.update_run, self._session.run_id, runs.Status.RUNNING)

    def _count(self) -> None:
        crawl = self._session.crawl
        with self._store.read() as connection:
            counts = crawls.outcome_counts(connection, crawl.id, crawl.round)
            problem = verdict(connection, crawl, counts)
        self._session.summary.append(closing_table(counts))
        if problem:
            self._session.fail(WebmineError(problem))

    def _mark_duplicates(self) -> None:
        if marked := mark_duplicates(self._store, self._collection, near=self.spider.marks_near_duplicates):
            self._session.summary.append(f"Pages marked as copies of others: {marked:,}")

    def _closing_analysis(self) -> None:
        self._session.summary += self.spider.closing_analysis()

    def _cluster(self) -> None:
        from webmine.display.topics import render_topics
        from webmine.library.taxonomy.topics import analyse_topics

        logger.info("Grouping the pages by topic.")
        if topics := analyse_topics(self._store, self._collection, self.spider.arguments.k):
            self._session.summary.append(render_topics(topics))

    def _report(self) -> None:
        from webmine.web.report import write_report

        if self._session.failure and not self._session.counts:
            return
        path = write_report(self._store, self._collection)
        self._session.summary.append(f"Report: {path}")
