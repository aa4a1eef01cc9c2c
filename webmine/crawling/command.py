"""What `crawl` and `runspider` share: a short log, a closing table and a true exit status."""

import argparse
import asyncio
import inspect
import json
import logging
import sys
from typing import Any

from rich.console import Console
from rich.text import Text
from scrapy import Spider
from scrapy.commands import BaseRunSpiderCommand
from scrapy.settings import SETTINGS_PRIORITIES

from webmine.crawling.addon import keep_our_components
from webmine.crawling.arguments import Arguments
from webmine.crawling.run import Run, run_of, typed_arguments
from webmine.errors import WebmineError
from webmine.urls import without_secrets

_FAILED, _INTERRUPTED = 1, 130


class RunningCommand(BaseRunSpiderCommand):
    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="end with the outcomes as one JSON object")

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        assert self.settings is not None
        self._as_json = opts.json
        self._is_brief = self.settings.getpriority("LOG_LEVEL") == SETTINGS_PRIORITIES["project"]
        if self._is_brief:
            # Scrapy lists its versions, and resets the levels, before run() is called.
            for name in ("scrapy.utils.log", "scrapy.addons"):
                logging.getLogger(name).addFilter(lambda record: record.levelno > logging.INFO)

    def run_spider(self, spider: type[Spider] | str, arguments: dict[str, Any]) -> None:
        assert self.crawler_process is not None
        _quieten_logs(self._is_brief)
        crawler = self.crawler_process.create_crawler(spider)
        keep_our_components(crawler.settings)
        typed_arguments(crawler).update(arguments)
        crawling = self.crawler_process.crawl(crawler, **_taken_by(crawler.spidercls, arguments))
        self.crawler_process.start()
        error = crawling.exception() if isinstance(crawling, asyncio.Task) and crawling.done() else None
        run = run_of(crawler)
        if run and error:  # a component could not be built, so the engine never started
            run.fail(error)
            run.end()
        if isinstance(error, WebmineError):
            self._fail(str(error))
        elif error is not None:
            raise error
        elif run:
            self._close(run)

    def _close(self, run: Run) -> None:
        feeds_to_stdout = any(str(uri).startswith("stdout:") for uri in run.crawler.settings.getdict("FEEDS"))
        console = Console(stderr=feeds_to_stdout or self._as_json, markup=False, highlight=False, emoji=False)
        for part in run.summary:
            console.print(part, soft_wrap=isinstance(part, str | Text))
        if self._as_json:
            ending = {"status": run.status, "collection": run.collection.name, "counts": run.counts}
            print(json.dumps(ending | {"error": run.failure}))
        if run.failure:
            self._fail(run.failure)
        elif not run.is_complete and not run.was_cut_short:
            rerun = "go on" if run.can_resume else "start again"
            self._fail(f"Stopped before the end. Run the same command to {rerun}.", _INTERRUPTED)

    def _fail(self, message: str, status: int = _FAILED) -> None:
        assert self.settings is not None
        if self.settings["LOG_FILE"]:
            logging.getLogger(__name__).error(message)
        print(f"webmine: {message}", file=sys.stderr)
        self.exitcode = status


def _taken_by(spider: type[Spider], arguments: dict[str, Any]) -> dict[str, Any]:
    """Leave out those of our arguments for which the spider's `__init__` has no place."""
    parameters = inspect.signature(spider.__init__).parameters
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        return arguments
    ours = Arguments.names() - parameters.keys()
    return {name: value for name, value in arguments.items() if name not in ours and not name.startswith("_")}


def _quieten_logs(is_brief: bool) -> None:
    logging.getLogger("alembic").setLevel(logging.WARNING)
    if is_brief:
        logging.getLogger("scrapy").setLevel(logging.WARNING)
    make_record = logging.getLogRecordFactory()

    def make_record_without_secrets(*args: object, **kwargs: object) -> logging.LogRecord:
        record = make_record(*args, **kwargs)
        if record.name.startswith(("scrapy", "webmine")) and (record.levelno > logging.DEBUG or not is_brief):
            said = record.getMessage()
            if (masked := without_secrets(said)) != said:
                record.msg, record.args = masked, None
        return record

    logging.setLogRecordFactory(make_record_without_secrets)
