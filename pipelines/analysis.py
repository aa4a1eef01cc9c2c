"""The closing analysis: duplicates, changes, tiers, clusters and the report, all read from the store."""

import logging
from typing import Any

from webmine.crawling.processing import signals
from webmine.crawling.processing.digesting import Digesting
from webmine.crawling.spider import MiningSpider
from webmine.features.cases import link_judgments
from webmine.store.database import Collection
from webmine.store.duplicates import mark_duplicates

from .base import Pipeline

logger = logging.getLogger(__name__)


class ClosingAnalysisPipeline(Pipeline):
    def __init__(self, spider: MiningSpider[Any]) -> None:
        super().__init__(spider)
        self._session = spider.session
        self._store, self._collection = spider.session.store, spider.arguments.collection
        self._digesting = Digesting(spider)
        spider.crawler.signals.connect(self._analyse, signals.crawl_ended)

    def _analyse(self) -> None:
        session = self._session
        if not session.stores_pages:
            return
        session.attempt("search for gone pages", self._digesting.mark_gone)
        if not self.spider.has_pages_to_analyse():
            if session.counts:  # its pages may all be gone
                session.attempt("search for changes", self._digesting.note_pages)
                session.attempt("digest", self._digest)
            return
        session.attempt("search for duplicates", self._mark_duplicates)
        session.attempt(
            "linking of judgments", lambda: link_judgments(Collection(self._store, self._collection))
        )
        session.attempt("search for changes", self._digesting.note_pages)
        session.attempt("ranking", self._run_spider_analysis)
        if self.spider.arguments.cluster:
            session.attempt("clustering", self._cluster)
        session.attempt("digest", self._digest)
        session.attempt("report", self._report)

    def _mark_duplicates(self) -> None:
        if marked := mark_duplicates(
            Collection(self._store, self._collection), near=self.spider.marks_near_duplicates
        ):
            self._session.summary.append(f"Pages marked as copies of others: {marked:,}")

    def _run_spider_analysis(self) -> None:
        self._session.summary += self.spider.closing_analysis()

    def _cluster(self) -> None:
        from webmine.features.categories import analyse_topics, render_topics

        logger.info("Grouping the pages by topic.")
        topics = analyse_topics(Collection(self._store, self._collection), self.spider.arguments.k)
        if topics and self.spider.prints_topics:
            self._session.summary.append(render_topics(topics))
        elif topics:
            categories = len(topics.taxonomy.categories)
            self._session.summary.append(f"Categories, with their measures in the report: {categories:,}")
            self._session.summary += topics.notes

    def _digest(self) -> None:
        from webmine.features.changes import write_digest

        if not (digest := self._digesting.finish()) or (digest.is_first and not digest.counts):
            return
        if paths := write_digest(Collection(self._store, self._collection)):
            self._session.summary.append(f"Digest ({digest.summary}): {paths[0]}")

    def _report(self) -> None:
        from webmine.features.report import write_report

        if self._session.failure and not self._session.counts:
            return
        path = write_report(Collection(self._store, self._collection))
        self._session.summary.append(f"Report: {path}")
