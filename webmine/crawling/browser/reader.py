"""The two ways into the browser: a spider's `render` argument, and scrapy-selenium's requests."""

import logging
import sys
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from functools import cache
from typing import TYPE_CHECKING

from scrapy import Request, signals
from scrapy.http import Response

from webmine.crawling.addresses import FROM_STORE, STAY_ON
from webmine.crawling.browser.programs import NoBrowser, find_programs
from webmine.crawling.browser.relay import AWAITED_IN_VAIN, LACKING, is_html
from webmine.crawling.download import Middleware, download
from webmine.crawling.robots import header_directives
from webmine.crawling.run import Run, run_of
from webmine.crawling.session import Postponed
from webmine.crawling.visit import Visit, visit_of
from webmine.crawling.workers.page_work import Reading
from webmine.outcomes import NotRead, Outcome
from webmine.pages.markup.script_shell import is_placeholder, stands_alone

if TYPE_CHECKING:
    from webmine.crawling.browser.pool import BrowserPool

logger = logging.getLogger(__name__)
_BROWSER_TROUBLES = (Outcome.NEEDS_BROWSER, Outcome.TIMEOUT, Outcome.UNREADABLE, Outcome.NO_TEXT)


class RenderingReader:
    def __init__(self, run: Run, read: Callable[[Visit], Awaitable[Reading]]) -> None:
        self._run = run
        self._read = read
        self._mode = run.arguments.render_mode
        self._warn_once = cache(logger.warning)

    async def read(self, visit: Visit) -> Reading:
        """The visit is left holding the page that was read. Raises NotRead or Postponed."""
        try:
            plain = await self._read(visit)
        except NotRead:  # a selector may find its text only after the scripts have run
            if self._mode == "always" and self._may_render(visit):
                return await self._read_rendered(visit, "")
            raise
        is_wanted = plain.is_script_shell or self._mode == "always"
        if not is_wanted or _keeps_crawlers_out(plain) or not self._may_render(visit):
            return plain
        try:
            return await self._read_rendered(visit, plain.page.text)
        except NotRead as reason:
            is_optional = self._mode != "always" and reason.outcome in _BROWSER_TROUBLES
            if not (is_optional and stands_alone(plain.page.text)):
                plain.problem = reason
            return plain

    def _may_render(self, visit: Visit) -> bool:
        return (
            is_html(_as_fetched(visit))
            and "noindex" not in header_directives(visit.headers.get("x-robots-tag", ""))
            and not self._run.request_meta(visit.task).get(FROM_STORE)
        )

    async def _read_rendered(self, visit: Visit, plain_text: str) -> Reading:
        response = await self._render(visit)
        rendered = visit_of(visit.task, response)
        if not response.meta.get("redirect_urls"):
            rendered.url = visit.url
        if rendered.outcome != Outcome.PENDING:
            raise NotRead(rendered.outcome, rendered.detail)
        if response.meta.get(AWAITED_IN_VAIN):
            self._warn_once("Nothing matched wait_for on some pages. They are read as they were by then.")
        reading = await self._read(rendered)
        text, lacking = reading.page.text, response.meta.get(LACKING)
        is_unchanged, is_empty = text == plain_text, not text or is_placeholder(text)
        if lacking and (is_empty or (is_unchanged and not stands_alone(text))):
            reading.problem = lacking
        elif is_empty and is_unchanged:
            reading.problem = reading.problem or NotRead(Outcome.NO_TEXT, "its scripts wrote none")
        visit.url, visit.body, visit.headers = rendered.url, rendered.body, rendered.headers
        for validator in ("etag", "last-modified"):  # a shell stays the same when its text changes
            visit.headers.pop(validator, None)
        return reading

    async def _render(self, visit: Visit) -> Response:
        if self._mode == "never":
            raise NotRead(Outcome.NEEDS_BROWSER, "render=never")
        given, plain = self._run.arguments, self._run.request_meta(visit.task)
        try:
            find_programs(self._run.crawler.settings)
            from webmine.crawling.browser.request import RenderRequest

            meta = {STAY_ON: plain[STAY_ON]} if STAY_ON in plain else {}
            request = RenderRequest(
                visit.url,
                wait_for=given.wait_for,
                scrolls=given.scroll,
                fetched=_as_fetched(visit),
                meta=meta,
            )
            return await download(self._run.crawler, request)
        except NoBrowser as error:
            if self._mode == "always":
                self._run.halt(error)
                raise Postponed from None
            self._warn_once(error.message)
            raise NotRead(Outcome.NEEDS_BROWSER) from None


def _keeps_crawlers_out(reading: Reading) -> bool:
    """To run a bot check's scripts would be to work round it."""
    is_bot_wall = reading.problem is not None and reading.problem.outcome == Outcome.BOT_WALL
    return is_bot_wall or "noindex" in reading.robots


def _as_fetched(visit: Visit) -> Response:
    headers = {name: value.encode("latin-1").split(b"\n") for name, value in visit.headers.items()}
    return Response(visit.url, headers=headers, body=visit.body)


class BrowserMiddleware(Middleware):
    """A download handler may not ask the downloader for more: it holds a slot that its requests wait for.

    So the page is rendered here, and each request that it makes goes on to the download handler by itself.
    """

    _pool: "BrowserPool | None" = None

    async def process_request(self, request: Request) -> Response | None:
        # Whoever made a SeleniumRequest has imported its module. Other crawls need not pay for that.
        package = sys.modules.get("scrapy_selenium")
        if package is None or not isinstance(request, package.SeleniumRequest):
            return None
        request.meta.update(dont_retry=True, dont_redirect=True, dont_cache=True)  # its parts had all that
        if self._pool is None:
            from webmine.crawling.browser.pool import BrowserPool

            self._pool = BrowserPool(self._crawler)
            self._crawler.signals.connect(self._pool.close, signals.spider_closed)
        run = run_of(self._crawler)
        async with run.until_cut_off() if run else nullcontext():
            return await self._pool.render(request)
