"""When a host may be asked, and under which name.

DOWNLOAD_DELAY, Crawl-delay and Retry-After hold across all the workers of a store.
"""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from weakref import WeakValueDictionary

from scrapy import Request
from scrapy.exceptions import DownloadTimeoutError
from scrapy.http import Response

from webmine import __version__
from webmine.crawling.session import Postponed, Session
from webmine.errors import InputError
from webmine.outcomes import NotRead, http_outcome
from webmine.store.frontier import hosts

logger = logging.getLogger(__name__)
PRODUCT_TOKEN = "webmine"
NOT_ASKED = "not asked, since its host had let several other addresses time out"
_STRIKES_TO_SKIP = 3
_SKIP_FACTOR = 4
_GATHERING_A_HOST, _MOST_GATHERING = 0.001, 0.06  # seconds; less than hosts.CLAIM_AHEAD
_OVERLOADED = (429, 503)
_DEFAULT_PAUSE = 0.5
_WORTH_TELLING = 5


def user_agent(contact: str) -> str:
    if not (contact.isascii() and contact.isprintable()):
        raise InputError("WEBMINE_CONTACT must be an e-mail or web address, in ASCII and on one line.")
    return f"{PRODUCT_TOKEN}/{__version__} (web content miner; {contact.strip() or 'no contact given'})"


@dataclass(slots=True)
class _Record:
    urls: set[str] = field(default_factory=set)  # that have timed out since the host's last answer
    struck_at: float = 0.0
    to_skip: int = 0


class HangingHosts:
    """Each address that times out doubles its host's delay, until the host answers again.

    From the third on, ever more addresses are skipped between two tries: 4, 16, 64. So a dead host's
    addresses soon have an outcome, while a host with a run of slow pages is still found to be alive.
    """

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._records: dict[str, _Record] = {}
        self._skipped_at: set[str] = set()
        self._recovered: set[str] = set()

    def delay_at(self, host: str) -> float:
        record = self._records.get(host)
        return self._timeout * min(2 ** len(record.urls) / 64, 1) if record else 0

    def left_to_skip(self, host: str) -> int:
        record = self._records.get(host)
        return record.to_skip if record else 0

    def skips(self, host: str) -> bool:
        """Say whether the next address of the host is to end without a request, and count it if so."""
        if not self.left_to_skip(host):
            return False
        self._records[host].to_skip -= 1
        self._skipped_at.add(host)
        return True

    def take_recovered(self) -> list[str]:
        """Return, once, the hosts that have answered since addresses of theirs were skipped."""
        recovered, self._recovered = sorted(self._recovered), set()
        return recovered

    @contextmanager
    def watching(self, host: str, request: Request) -> Iterator[None]:
        sent_at = time.monotonic()
        try:
            yield
        except DownloadTimeoutError:
            if self._strike(host, request.url, sent_at) > 1:
                request.meta["dont_retry"] = True
            raise
        self._records.pop(host, None)
        if host in self._skipped_at:
            self._skipped_at.remove(host)
            self._recovered.add(host)

    def _strike(self, host: str, url: str, sent_at: float) -> int:
        """Requests that were on the wire together count once."""
        record = self._records.setdefault(host, _Record())
        if url not in record.urls and sent_at > record.struck_at:
            record.urls.add(url)
            record.struck_at = time.monotonic()
            if (over := len(record.urls) - _STRIKES_TO_SKIP) >= 0:
                record.to_skip = _SKIP_FACTOR ** (over + 1)
        return len(record.urls)


class Claims:
    """A host has at most one claim at a time here, since its requests hold a lock."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._answered: dict[str, float] = {}
        self._delays: dict[str, float] = {}
        self._replies: dict[str, asyncio.Future[hosts.Turn]] = {}
        self._gathering = 0.0
        self._writing: asyncio.Task[None] | None = None

    async def claim(self, host: str, delay: float, hosts_at_work: int) -> hosts.Turn:
        self._gathering = min(hosts_at_work * _GATHERING_A_HOST, _MOST_GATHERING)
        reply = self._replies[host] = asyncio.get_running_loop().create_future()
        self._delays[host] = delay
        self._write_soon()
        return await reply

    def end(self, host: str) -> None:
        """Nobody waits for this. If the run ends or dies first, its turns are ended then."""
        self._answered[host] = time.monotonic()
        self._write_soon()

    def _write_soon(self) -> None:
        if self._writing is None or self._writing.done():
            self._writing = asyncio.ensure_future(self._write())

    async def _write(self) -> None:
        session = self._session
        while self._answered or self._delays:
            answered, delays, replies = self._answered, self._delays, self._replies
            self._answered, self._delays, self._replies = {}, {}, {}
            turns = {}
            with session.halting_on_error():
                if not session.is_stopping:
                    turns = await session.write(hosts.exchange_turns, session.run_id, answered, delays)
            for host, reply in replies.items():
                if reply.cancelled():
                    self._answered[host] = time.monotonic()
                elif host in turns:
                    reply.set_result(turns[host])
                else:
                    reply.set_exception(Postponed())
            await asyncio.sleep(self._gathering)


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
