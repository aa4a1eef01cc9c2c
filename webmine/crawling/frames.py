"""Fetch the frames that hold the content of a page, and read them in their place."""

from collections.abc import Awaitable, Callable
from functools import partial

from scrapy import Request
from scrapy.http.request import NO_CALLBACK

from webmine.crawling.addresses import FROM_STORE, STAY_ON
from webmine.crawling.download import download
from webmine.crawling.robots import header_directives
from webmine.crawling.run import Run
from webmine.crawling.visit import Visit, visit_of
from webmine.crawling.workers.page_work import Reading, with_frames
from webmine.outcomes import PASSING_FAILURES, NotRead, Outcome
from webmine.pages.framing import Frame
from webmine.urls import is_same_site, without_secrets

_DEEPEST = 2  # a frame in a frame
_MOST_FETCHES = 20  # for one page


class FrameReader:
    def __init__(self, run: Run, read: Callable[[Visit], Awaitable[Reading]]) -> None:
        self._run = run
        self._read = read

    async def read(self, visit: Visit) -> Reading:
        """The visit is left holding the page with its frames, and its detail names those that were not read.

        Raises NotRead or Postponed.
        """
        reading = await self._read(visit)
        if not reading.frames or not self._was_fetched(visit) or _is_refused(visit, reading):
            return reading
        unread: list[str] = []
        reading = await self._fill(visit, reading, {visit.url}, unread, _DEEPEST)
        if unread:
            visit.detail = without_secrets("; ".join(unread))
            reading.problem = reading.problem and NotRead(reading.problem.outcome, visit.detail)
        return reading

    def _was_fetched(self, visit: Visit) -> bool:
        """False for a stored page, and for one that a user's own spider handed over."""
        return not self._run.is_plain and not self._run.request_meta(visit.task).get(FROM_STORE)

    async def _fill(
        self, visit: Visit, reading: Reading, seen: set[str], unread: list[str], depth: int
    ) -> Reading:
        frames = {}
        for url in (each for each in reading.frames if each not in seen):
            seen.add(url)
            try:
                if not depth or len(seen) > _MOST_FETCHES + 1:
                    raise NotRead(Outcome.TOO_LARGE)
                inner = await self._fetch(visit, url)
                inner_reading = await self._read(inner)
                if _is_refused(inner, inner_reading):
                    raise inner_reading.problem or NotRead(Outcome.NOINDEX)
                inner_reading = await self._fill(inner, inner_reading, seen, unread, depth - 1)
                if inner_reading.problem:
                    raise inner_reading.problem
                frames[url] = Frame(inner.body, inner.url, inner.content_type)
            except NotRead as reason:
                if reason.outcome in PASSING_FAILURES:  # the bare page must not replace a stored whole one
                    raise NotRead(reason.outcome, without_secrets(f"in its frame {url}")) from None
                unread.append(f"its frame {url} was not read ({reason.outcome})")
        if not frames:
            return reading
        page = Frame(visit.body, visit.url, visit.content_type)
        visit.body, _, visit.headers["content-type"] = await self._run.pool.run(with_frames, page, frames)
        for validator in ("etag", "last-modified"):  # the page stays the same when its frames change
            visit.headers.pop(validator, None)
        return await self._read(visit)

    async def _fetch(self, visit: Visit, url: str) -> Visit:
        is_on_site = partial(is_same_site, visit.url)
        if not is_on_site(url):
            raise NotRead(Outcome.OFF_SITE)
        response = await download(self._run.crawler, Request(url, NO_CALLBACK, meta={STAY_ON: is_on_site}))
        frame = visit_of(visit.task, response)
        if frame.outcome != Outcome.PENDING:
            raise NotRead(frame.outcome)
        frame.url = response.url
        return frame


def _is_refused(visit: Visit, reading: Reading) -> bool:
    """Whether the page asks not to be kept, or is a notice such as a bot check."""
    robots = reading.robots | header_directives(visit.headers.get("x-robots-tag", ""))
    return "noindex" in robots or (reading.problem is not None and reading.problem.outcome != Outcome.NO_TEXT)
