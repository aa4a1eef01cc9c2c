"""When a host may be asked next: DOWNLOAD_DELAY, Crawl-delay and Retry-After, across all workers."""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from email.utils import mktime_tz, parsedate_tz
from weakref import WeakValueDictionary

from scrapy.http import Response

from webmine.crawling.politeness.claims import Claims
from webmine.crawling.politeness.hanging import HangingHosts
from webmine.crawling.session import Postponed, Session
from webmine.outcomes import NotRead, http_outcome
from webmine.store.frontier import hosts

logger = logging.getLogger(__name__)
_OVERLOADED = (429, 503)
_DEFAULT_PAUSE = 0.5
_WORTH_TELLING = 5


class Turns:
    """A host with a delay gets one request at a time. One without is asked freely, except in a pause."""

    def __init__(self, session: Session) -> None:
        settings = session.crawler.settings
        self._session = session
        self._usual_delay = settings.getfloat("DOWNLOAD_DELAY")
        self.max_wait = settings.getfloat("WEBMINE_MAX_WAIT")
        self.hanging = HangingHosts(settings.getfloat("DOWNLOAD_TIMEOUT"))
        self._claims = Claims(session)
        self._crawl_delays: dict[str, float] = {}
        self._answered_at: dict[str, float] = {}
        self._paused_until: dict[str, float] = {}
        self._given_up: dict[str, tuple[str, str]] = {}
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def delay_at(self, host: str) -> float:
        return max(self._usual_delay, self._crawl_delays.get(host, 0), self.hanging.delay_at(host))

    def due_in(self, host: str) -> float:
        """Return the seconds until the host may be asked, as far as this worker knows."""
        if host in self._given_up:
            return 0
        return max(self._delay_left(host, self.delay_at(host)), self.pause_left(host))

    def _delay_left(self, host: str, delay: float) -> float:
        return self._answered_at.get(host, -math.inf) + delay - time.monotonic()

    def pause_left(self, host: str) -> float:
        return self._paused_until.get(host, 0) - time.monotonic()

    def note_pause(self, host: str, seconds: float) -> None:
        if seconds > self.pause_left(host):
            self._paused_until[host] = time.monotonic() + seconds

    async def set_crawl_delay(self, host: str, seconds: float) -> None:
        self._crawl_delays[host] = seconds
        await self._session.write(hosts.pause, host, seconds)  # robots.txt was a request too

    @asynccontextmanager
    async def turn_at(self, host: str, least_delay: float = 0) -> AsyncIterator[float]:
        """Yields the host's delay."""
        delay = max(self.delay_at(host), least_delay)
        if not delay:
            await self._wait_out_pause(host)
            yield 0
            return
        async with self._locks.setdefault(host, asyncio.Lock()):
            due_at = await self._take_turn(host, delay)
            try:
                await self._session.sleep(due_at - time.monotonic())
                yield delay
            finally:
                self._answered_at[host] = time.monotonic()
                self._claims.end(host)

    async def _take_turn(self, host: str, delay: float) -> float:
        """Return when the request may be sent."""
        await self._wait_out_pause(host)
        turn = hosts.Turn(False, time.monotonic() + self._delay_left(host, delay) - hosts.CLAIM_AHEAD)
        while not turn.is_taken:
            await self._session.sleep(turn.at - time.monotonic())
            turn = await self._claims.claim(host, delay, hosts_at_work=len(self._locks))
        return turn.at

    async def pause_if_asked(self, host: str, response: Response) -> None:
        """Pause the host after a 429 or 503, for as long as its Retry-After says."""
        if response.status not in _OVERLOADED:
            return
        seconds = retry_after(response.headers.get("Retry-After") or b"")
        if seconds > self.max_wait:
            detail = f"the server asks for {seconds:.0f} seconds of rest, more than WEBMINE_MAX_WAIT"
            self._given_up[host] = (http_outcome(response.status), detail)
            if response.request is not None:
                response.request.meta["dont_retry"] = True
            return
        if seconds >= _WORTH_TELLING:
            logger.info("%s asks for %d seconds of rest.", host, seconds)
        self.note_pause(host, seconds)
        await self._session.write(hosts.pause, host, seconds)

    async def _wait_out_pause(self, host: str) -> None:
        while (left := self.pause_left(host)) > 0:
            await self._session.sleep(left)
        if self._session.is_stopping:
            raise Postponed
        if host in self._given_up:
            raise NotRead(*self._given_up[host])


def retry_after(header: bytes) -> float:
    """Seconds to wait, from a number of seconds or a date."""
    text = header.decode("ascii", "replace").strip()
    if text.replace(".", "", 1).isdecimal():
        return float(text)
    try:
        moment = parsedate_tz(text)
        return max(mktime_tz(moment) - time.time(), 0) if moment else _DEFAULT_PAUSE
    except (ValueError, OverflowError):
        return _DEFAULT_PAUSE
