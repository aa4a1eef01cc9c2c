"""robots.txt as RFC 9309 has it, and the X-Robots-Tag header."""

import asyncio
import re
import time
from collections import OrderedDict
from typing import NamedTuple, Self

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.httpobj import urlparse_cached

from webmine.crawling.failures import explain
from webmine.crawling.politeness.turns import Turns
from webmine.crawling.session import Postponed
from webmine.outcomes import NotRead, Outcome
from webmine.urls import host_of

PRODUCT_TOKEN = "webmine"
_PARSED_BYTES = 500 * 1024
_KEPT_SECONDS = 24 * 3600
_RETRY_SECONDS = 60
_KEPT_SITES = 2000
_DIRECTIVES_WITH_VALUES = ("unavailable_after", "max-snippet", "max-image-preview", "max-video-preview")


class Rules(NamedTuple):
    parsed: Protego
    expires_at: float
    refusal: tuple[str, str] | None = None  # the outcome of every page, when nothing may be fetched


class RobotsMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._by_origin: OrderedDict[str, asyncio.Task[Rules]] = OrderedDict()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if request.meta.get("dont_obey_robotstxt"):
            return
        rules = await self.rules_for(request)
        if rules.refusal:
            raise NotRead(*rules.refusal)
        if not rules.parsed.can_fetch(request.url, PRODUCT_TOKEN):
            raise NotRead(Outcome.ROBOTS, "forbidden by robots.txt")

    async def rules_for(self, request: Request) -> Rules:
        origin = f"{urlparse_cached(request).scheme}://{host_of(request.url)}"
        known = self._by_origin.get(origin)
        if known is None or (known.done() and known.result().expires_at < time.monotonic()):
            known = self._by_origin[origin] = asyncio.ensure_future(self._fetch(origin))
        self._by_origin.move_to_end(origin)
        if len(self._by_origin) > _KEPT_SITES:
            self._by_origin.popitem(last=False)
        return await asyncio.shield(known)

    async def _fetch(self, origin: str) -> Rules:
        request = Request(f"{origin}/robots.txt", NO_CALLBACK, meta={"dont_obey_robotstxt": True})
        try:
            response = await self._crawler.engine.download_async(request)
        except Postponed:
            raise
        except Exception as error:
            reason = explain(error)
            if reason.outcome == Outcome.TOO_MANY_REDIRECTS:
                return _rules("")
            return _refusal(reason.outcome, f"robots.txt: {reason.detail}")
        if response.status >= 500 or response.status == 429:
            return _refusal(
                Outcome.ROBOTS, f"robots.txt answers HTTP {response.status}, so all is off limits"
            )
        text = response.body[:_PARSED_BYTES].decode("utf-8-sig", "replace") if response.status < 300 else ""
        return await self._with_delay(_rules(text), host_of(origin))

    async def _with_delay(self, rules: Rules, host: str) -> Rules:
        delay = rules.parsed.crawl_delay(PRODUCT_TOKEN)
        turns: Turns | None = getattr(self._crawler.spider, "turns", None)
        if delay and turns:
            if delay > turns.max_wait:
                return _refusal(
                    Outcome.ROBOTS, f"its Crawl-delay of {delay:g} seconds is over WEBMINE_MAX_WAIT"
                )
            await turns.set_crawl_delay(host, delay)
        return rules


def _rules(text: str) -> Rules:
    return Rules(Protego.parse(text), time.monotonic() + _KEPT_SECONDS)


def _refusal(outcome: str, detail: str) -> Rules:
    return Rules(Protego.parse(""), time.monotonic() + _RETRY_SECONDS, (outcome, detail))


def header_directives(header: str) -> frozenset[str]:
    """What X-Robots-Tag headers, one a line, ask of us. Those for other crawlers are left out."""
    directives: set[str] = set()
    for line in header.lower().splitlines():
        is_for_us = True
        for part in line.split(","):
            named = re.match(r"\s*([a-z][\w-]*)\s*:(.*)", part)
            if named and named[1] not in _DIRECTIVES_WITH_VALUES:
                is_for_us, part = named[1] == PRODUCT_TOKEN, named[2]
            if is_for_us:
                directives.update(("noindex", "nofollow") if part.strip() == "none" else part.split())
    return frozenset(directives)
