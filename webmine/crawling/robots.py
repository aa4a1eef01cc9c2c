"""robots.txt as RFC 9309 has it, and the X-Robots-Tag header."""

import asyncio
import re
import time
from collections import OrderedDict
from typing import NamedTuple

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK

from webmine.crawling.download import Middleware, download
from webmine.crawling.download.redirects import IGNORE_REFRESH
from webmine.crawling.politeness import PRODUCT_TOKEN
from webmine.crawling.run import run_of
from webmine.outcomes import NotRead, Outcome
from webmine.urls import absolute_url, host_of

_PARSED_BYTES = 500 * 1024
_KEPT_SECONDS = 24 * 3600
_RETRY_SECONDS = 60
_KEPT_SITES = 2000
_DIRECTIVES_WITH_VALUES = ("unavailable_after", "max-snippet", "max-image-preview", "max-video-preview")
_AGENT_LINE = re.compile(r"^[ \t]*user[- ]?agent(?:[ \t]*:|[ \t])([^#\n]*)", re.I | re.M)
_OUR_NAME = re.compile(rf"(?:^|,)[\s*]*{PRODUCT_TOKEN}(?![\w-])", re.I)


class RobotsRules(NamedTuple):
    parsed: Protego
    expires_at: float
    refusal: tuple[str, str] | None = None  # the outcome of every page, when nothing may be fetched

    def allows(self, url: str) -> bool:
        # A server resolves /open/../closed, so the rules must see where it leads.
        return bool(self.parsed.can_fetch(absolute_url(url) or url, PRODUCT_TOKEN))


class RobotsMiddleware(Middleware):
    switch = "ROBOTSTXT_OBEY"

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._by_origin: OrderedDict[str, asyncio.Task[RobotsRules]] = OrderedDict()

    async def process_request(self, request: Request) -> None:
        if request.meta.get("dont_obey_robotstxt"):
            return
        rules = await self.rules_for(request)
        if rules.refusal:
            raise NotRead(*rules.refusal)
        if not rules.allows(request.url):
            raise NotRead(Outcome.ROBOTS, "forbidden by robots.txt")

    def is_known_to_forbid(self, url: str) -> bool:
        """Answer from the rules that have been fetched already."""
        rules = self.known_rules(url)
        return rules is not None and not rules.allows(url)

    def known_rules(self, url: str) -> RobotsRules | None:
        known = self._by_origin.get(_origin_of(url))
        if known is None or not known.done() or known.cancelled() or known.exception():
            return None
        return known.result()

    async def rules_for(self, request: Request) -> RobotsRules:
        origin = _origin_of(request.url)
        known = self._by_origin.get(origin)
        if known is None or (known.done() and known.result().expires_at < time.monotonic()):
            known = self._by_origin[origin] = asyncio.ensure_future(self._fetch(origin))
        self._by_origin.move_to_end(origin)
        if len(self._by_origin) > _KEPT_SITES:
            self._by_origin.popitem(last=False)
        return await asyncio.shield(known)

    async def _fetch(self, origin: str) -> RobotsRules:
        meta = {"dont_obey_robotstxt": True, IGNORE_REFRESH: True}
        try:
            response = await download(self._crawler, Request(f"{origin}/robots.txt", NO_CALLBACK, meta=meta))
        except NotRead as reason:
            if reason.outcome == Outcome.TOO_MANY_REDIRECTS:
                return parse_rules(b"")
            return _refusal(f"robots.txt: {reason.detail}", reason.outcome)
        if response.status >= 500 or response.status == 429:
            return _refusal(f"robots.txt answers HTTP {response.status}, so all is off limits")
        rules = parse_rules(response.body if response.status < 300 else b"")
        if (delay := rules.parsed.crawl_delay(PRODUCT_TOKEN)) and (run := run_of(self._crawler)):
            if delay > run.turns.max_wait:
                return _refusal(f"its Crawl-delay of {delay:g} seconds is over WEBMINE_MAX_WAIT")
            await run.turns.set_crawl_delay(host_of(origin), delay)
        return rules


def parse_rules(body: bytes) -> RobotsRules:
    if len(body) > _PARSED_BYTES:  # half a rule would say something else than the whole
        body = re.sub(rb"[\r\n][^\r\n]*\Z", b"", body[: _PARSED_BYTES + 1])
    text = body.decode("utf-8-sig", "replace").replace("\r", "\n")
    return RobotsRules(
        Protego.parse(_AGENT_LINE.sub(_plain_agent_line, text)), time.monotonic() + _KEPT_SECONDS
    )


def _plain_agent_line(line: re.Match[str]) -> str:
    """RFC 9309 compares whole names. Protego would take "web" for ours, and "webmine/1.0" for another's."""
    if _OUR_NAME.search(line[1]):
        return f"User-agent: {PRODUCT_TOKEN}"
    return "User-agent: *" if line[1].split()[:1] == ["*"] else "User-agent: other"


def _origin_of(url: str) -> str:
    return f"{url.partition(':')[0].lower()}://{host_of(url)}"


def _refusal(detail: str, outcome: str = Outcome.ROBOTS) -> RobotsRules:
    return RobotsRules(Protego.parse(""), time.monotonic() + _RETRY_SECONDS, (outcome, detail))


def header_directives(header: str) -> frozenset[str]:
    """What X-Robots-Tag headers, one a line, ask of us. Those for other crawlers are left out."""
    directives: set[str] = set()
    for line in header.lower().splitlines():
        is_for_us = True
        for part in re.split("[,;]", line):
            named = re.match(r"\s*(\d*[a-z][\w.-]*)(?:/[\d.]+)?\s*:(.*)", part)
            if named and named[1] not in _DIRECTIVES_WITH_VALUES:
                is_for_us, part = named[1] == PRODUCT_TOKEN, named[2]
            if is_for_us:
                directives.update(("noindex", "nofollow") if part.strip() == "none" else part.split())
    return frozenset(directives)
