"""Browsers, started when first needed and replaced when they crash or hang."""

import asyncio
import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from scrapy.crawler import Crawler
from scrapy.http import Request, Response

from webmine.crawling.browser.chromium import BROWSER_FAILURES, Chromium
from webmine.crawling.browser.programs import NoBrowser, find_programs
from webmine.crawling.browser.relay import AWAITED_IN_VAIN, LACKING, Assets, Relay, as_html
from webmine.crawling.browser.request import RenderRequest
from webmine.crawling.browser.tab import Snapshot, Tab
from webmine.crawling.run import run_of
from webmine.crawling.session import Postponed
from webmine.outcomes import NotRead, Outcome

T = TypeVar("T")
_GLANCE_SECONDS = 0.1
_START_SECONDS = 90
_GRACE_SECONDS = 10  # to hand over a page whose time is up


class BrowserPool:
    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self._crawler = crawler
        self._programs = find_programs(settings)
        self._switches = [
            *settings.getlist("SELENIUM_DRIVER_ARGUMENTS"),
            f"--user-agent={settings['USER_AGENT']}",
        ]
        self._timeout = settings.getfloat("WEBMINE_RENDER_TIMEOUT")
        self._room = asyncio.Semaphore(settings.getint("WEBMINE_BROWSERS"))
        self._assets = Assets()
        self._running: set[Chromium] = set()
        self._idle: list[Chromium] = []
        self._start_failure: NoBrowser | None = None
        self._has_started_one = False

    async def render(self, given: Request) -> Response:
        request = _as_render_request(given)
        async with self._room:
            for _attempt in range(2):  # the first crash may not be this page's fault
                browser = await self._take()
                relay = Relay(self._crawler, request, self._assets)
                try:
                    snapshot = await self._render_in(browser, request, relay)
                except BROWSER_FAILURES:
                    self._crawler.stats.inc_value("webmine/browser/crashes")
                else:
                    self._idle.append(browser)
                    return self._response(given, relay, snapshot)
                finally:
                    relay.is_over = True
                    if browser not in self._idle:
                        await self._discard(browser)
        raise NotRead(Outcome.UNREADABLE, "it crashed the browser")

    async def close(self) -> None:
        await asyncio.gather(*map(self._discard, list(self._running)))

    async def _take(self) -> Chromium:
        self._check_stopping()
        if self._idle:
            return self._idle.pop()
        if self._start_failure:
            raise self._start_failure
        browser = Chromium(self._programs, self._switches)
        self._running.add(browser)
        give_up_at = time.monotonic() + _START_SECONDS

        def check(_seconds: float) -> None:
            if time.monotonic() > give_up_at:
                raise NoBrowser(f"{self._programs.browser} did not start in {_START_SECONDS} seconds")

        try:
            await self._watch(browser, browser.connect, check)
        except NoBrowser as error:
            await self._discard(browser)
            if not self._has_started_one:
                self._start_failure = error
            raise
        self._has_started_one = True
        self._crawler.stats.inc_value("webmine/browser/starts")
        return browser

    async def _render_in(self, browser: Chromium, request: RenderRequest, relay: Relay) -> Snapshot | None:
        loop, tab = asyncio.get_running_loop(), Tab(request, relay, self._timeout)

        def listener_for(tab_id: str) -> Callable[[dict[str, Any]], Any]:
            return partial(
                loop.call_soon_threadsafe, partial(relay.take, tab=tab_id, send=browser.devtools.send)
            )

        def work() -> Snapshot | None:
            with browser.fresh_tab(listener_for):
                return tab.render(browser.driver)

        open_by = time.monotonic() + _START_SECONDS

        def check(seconds: float) -> None:
            if tab.is_open or time.monotonic() > open_by:  # a busy machine is not the page's fault
                relay.count_time(seconds)
            if relay.seconds > tab.deadline + min(_GRACE_SECONDS, self._timeout):
                raise NotRead(Outcome.TIMEOUT, "the browser hung for longer than WEBMINE_RENDER_TIMEOUT")

        return await self._watch(browser, work, check)

    async def _watch(self, browser: Chromium, work: Callable[[], T], check: Callable[[float], None]) -> T:
        """Do the work in the browser's thread. `check` is told how time passes, and may raise."""
        job = asyncio.wrap_future(browser.thread.submit(work))
        try:
            while True:
                began = time.monotonic()
                await asyncio.wait([job], timeout=_GLANCE_SECONDS)
                if job.done():
                    return job.result()
                self._check_stopping()
                check(time.monotonic() - began)
        finally:
            job.cancel()

    def _check_stopping(self) -> None:
        run = run_of(self._crawler)
        if not self._crawler.crawling or (run and run.is_stopping):
            raise Postponed

    async def _discard(self, browser: Chromium) -> None:
        await asyncio.to_thread(browser.close)
        self._running.discard(browser)

    def _response(self, request: Request, relay: Relay, snapshot: Snapshot | None) -> Response:
        if relay.failure:
            raise relay.failure
        if relay.document is None:
            raise NotRead(Outcome.UNREADABLE, "the browser would not open the address")
        if relay.redirects:
            request.meta["redirect_urls"] = relay.redirects
        if snapshot is None:
            return relay.document.replace(request=request)
        self._crawler.stats.inc_value("webmine/browser/pages")
        request.meta.update({LACKING: relay.lacking, AWAITED_IN_VAIN: snapshot.was_awaited_in_vain})
        if snapshot.screenshot:
            request.meta["screenshot"] = snapshot.screenshot
        return as_html(relay.document, snapshot.html).replace(request=request)


def _as_render_request(request: Any) -> RenderRequest:
    if isinstance(request, RenderRequest):
        return request
    options = {name: getattr(request, name) for name in ("wait_time", "wait_until", "screenshot", "script")}
    return RenderRequest(request.url, meta=request.meta, **options)
