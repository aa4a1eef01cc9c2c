"""`scrapy crawl`, with a true exit status and a short closing table."""

import argparse
import asyncio
import logging
import sys

from rich.console import Console
from scrapy.commands import crawl
from scrapy.crawler import Crawler
from scrapy.exceptions import UsageError
from scrapy.settings import SETTINGS_PRIORITIES

from webmine.crawling.spider import MiningSpider
from webmine.errors import WebmineError
from webmine.urls import without_secrets

_FAILED, _INTERRUPTED = 1, 130


class Command(crawl.Command):
    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        assert self.settings is not None
        self._is_brief = self.settings.getpriority("LOG_LEVEL") == SETTINGS_PRIORITIES["project"]
        if self._is_brief:
            # Scrapy lists its versions, and resets the levels, before run() is called.
            logging.getLogger("scrapy.utils.log").addFilter(lambda record: record.levelno > logging.INFO)

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.crawler_process is not None
        spiders = self.crawler_process.spider_loader.list()
        if len(args) != 1 or args[0] not in spiders:
            raise UsageError(f"Name one spider: {', '.join(sorted(spiders))}.", print_help=False)
        _quieten_logs(self._is_brief)
        crawler = self._create_crawler(args[0])
        crawling = self.crawler_process.crawl(crawler, **opts.spargs)
        self.crawler_process.start()
        error = crawling.exception() if isinstance(crawling, asyncio.Task) and crawling.done() else None
        if isinstance(error, WebmineError):
            self._fail(str(error))
        elif error is not None:
            raise error
        elif isinstance(crawler.spider, MiningSpider):
            self._close(crawler, crawler.spider)

    def _close(self, crawler: Crawler, spider: MiningSpider) -> None:
        session = spider.session
        feeds_to_stdout = any(str(uri).startswith("stdout:") for uri in crawler.settings.getdict("FEEDS"))
        console = Console(stderr=feeds_to_stdout, markup=False, highlight=False, emoji=False)
        for part in session.summary:
            console.print(part, soft_wrap=isinstance(part, str))
        if session.failure:
            self._fail(session.failure)
        elif not session.is_complete and not session.was_cut_short:
            self._fail("Stopped before the end. Run the same command to go on.", _INTERRUPTED)

    def _fail(self, message: str, status: int = _FAILED) -> None:
        assert self.settings is not None
        if self.settings["LOG_FILE"]:
            logging.getLogger(__name__).error(message)
        print(f"webmine: {message}", file=sys.stderr)
        self.exitcode = status


def _quieten_logs(is_brief: bool) -> None:
    logging.getLogger("alembic").setLevel(logging.WARNING)
    if is_brief:
        logging.getLogger("scrapy").setLevel(logging.WARNING)
    make_record = logging.getLogRecordFactory()

    def make_record_without_secrets(*args: object, **kwargs: object) -> logging.LogRecord:
        record = make_record(*args, **kwargs)
        if record.name.startswith(("scrapy", "webmine")) and (record.levelno > logging.DEBUG or not is_brief):
            record.msg, record.args = without_secrets(record.getMessage()), None
        return record

    logging.setLogRecordFactory(make_record_without_secrets)
