"""The start of a run: its arguments, its parts, and its place in a crawl."""

import hashlib
import inspect
import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.misc import load_object
from sqlalchemy import Connection

from webmine.crawling import hooks
from webmine.crawling.arguments import Arguments
from webmine.crawling.attachments import unpacked
from webmine.crawling.browser.programs import check_rendering
from webmine.crawling.closing import Closer
from webmine.crawling.politeness import Turns
from webmine.crawling.recorder import Recorder, UnleasedRecorder
from webmine.crawling.run import Run, run_of
from webmine.crawling.steps import STORAGE
from webmine.crawling.workers.pool import WorkerPool, unfinished_scans
from webmine.errors import InputError
from webmine.files.cookie_file import read_cookie_file
from webmine.pages.metadata.fields import read_fields
from webmine.pages.pdf.ocr_settings import read_settings
from webmine.pages.sources import ReadingOptions
from webmine.store import runs
from webmine.store.database import Collection
from webmine.store.frontier import crawls
from webmine.store.saving import fetch_whole

logger = logging.getLogger(__name__)


@contextmanager
def opening(run: Run, arguments_class: type[Arguments], options: ReadingOptions) -> Iterator[None]:
    """Set the run up. Files that came with its job last as long as the block, and an error there ends it."""
    try:
        with unpacked(run.given) as attached:
            _set_up(run, arguments_class.parse(run.typed | attached), options)
            yield
    except Exception as error:
        run.fail(error)
        run.end()
        raise
    crawler = run.crawler
    vars(crawler).update(webmine_run=run, webmine_closer=Closer(run))  # signals hold their receivers weakly
    crawler.signals.connect(_mark_code, signals.spider_opened)
    crawler.signals.connect(run.callback_failed, signals.spider_error)


def _set_up(run: Run, given: Arguments, options: ReadingOptions) -> None:
    settings = run.crawler.settings
    check_rendering(given, settings)
    run.arguments, run.collection = given, Collection(run.store, given.collection)
    fields = read_fields(given.fields) if given.fields else ()
    run.reading_options = replace(options, selector=given.selector, keep=given.keep, fields=fields)
    run.cookies = read_cookie_file(given.cookies) if given.cookies else []
    if run.cookies and not settings.getbool("COOKIES_ENABLED"):
        raise InputError("cookies is given, but COOKIES_ENABLED is off.")
    run.recorder, run.turns = (UnleasedRecorder if run.is_plain else Recorder)(run), Turns(run)
    workers, timeout = settings.getint("WEBMINE_WORKERS"), settings.getfloat("WEBMINE_READ_TIMEOUT")
    run.pool = WorkerPool(workers, timeout, read_settings(settings), unfinished_scans(run.collection))
    run.write_now(runs.release_dead_runs, settings.getfloat("WEBMINE_LEASE_SECONDS"))
    for take_part in hooks.opening:
        take_part(run)


def join_crawl(
    run: Run, identity: list[Any], begin_round: Callable[[Connection, int], None], scope: str = ""
) -> None:
    """Runs of one spider with equal identities and ways of reading work on the same crawl."""
    given = run.arguments
    rendering = [given.render_mode == "always", given.wait_for, given.scroll]
    described = json.dumps([identity, _spelled(run.reading_options), rendering], default=str)
    key, unmasked_key = _hashed(run.keys.mask_all(described))[:32], _hashed(described)[:32]

    def join(connection: Connection) -> crawls.Crawl:
        if key != unmasked_key:  # as stores before format 0003 have it; no migration can undo a hash
            crawls.change_key(connection, given.collection, run.spider, unmasked_key, key)
        this_crawl = crawls.CrawlIdentity(given.collection, run.spider, key, scope)
        crawl = crawls.join(connection, this_crawl, run.run_id, run.given.get("_batch"))
        if crawl.entry is crawls.Arrival.RESUMED and not run.can_resume:
            crawl = crawl._replace(entry=crawls.Arrival.NEW_ROUND)
        if crawl.entry is crawls.Arrival.NEW_ROUND:
            begin_round(connection, crawl.id)
        return crawl

    run.crawl = run.write_now(join)
    if run.crawl.entry is crawls.Arrival.RESUMED:
        logger.info("Going on where the last run of this crawl stopped.")
    elif run.crawl.entry is crawls.Arrival.SHARED:
        logger.info("This crawl is already running elsewhere; sharing its work.")


def _spelled(options: ReadingOptions) -> str:
    """A part of every stored key. No migration can undo a hash, so later options count only if set."""
    names = ["selector", "judgments", "links", "link_context", "profile"]
    names += [name for name in options.as_json() if name not in names]
    return f"ReadingOptions({', '.join(f'{name}={getattr(options, name)!r}' for name in names)})"


def _mark_code(sender: Crawler) -> None:
    """A page that has not passed the user's code, as that is now, must not be confirmed by a 304."""
    pipelines = sender.settings.getdict("ITEM_PIPELINES").items()
    early = [load_object(one) for one, at in pipelines if at is not None and at <= STORAGE]
    parts = []
    for one in (*early, sender.spidercls):
        if not one.__module__.startswith("webmine."):
            parts.append(one.__qualname__)
            with suppress(OSError, TypeError):  # it may have no file
                parts.append(inspect.getsource(inspect.getmodule(one) or one))
    if parts and (run := run_of(sender)):
        run.code_mark = _hashed(repr(parts))[:16]
        with run.halting_on_error():
            run.write_now(fetch_whole, run.crawl.id, run.code_mark)


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
