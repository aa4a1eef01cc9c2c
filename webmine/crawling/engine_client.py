"""Asks search engines through Scrapy's downloader, so that the same limits and delays hold."""

import logging
from collections.abc import Iterable
from functools import partial
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK

from webmine.crawling.browser.programs import find_programs
from webmine.crawling.download import LEAST_DELAY, download
from webmine.crawling.run import address_keys, named_hosts
from webmine.engines import Engine, EngineRequest, Hit, KeywordRefused, Reply, Unreachable, collect_hits
from webmine.engines.base import ANOTHER, CHECK_ADDRESS
from webmine.errors import Hint, SearchError
from webmine.outcomes import NotRead, Outcome
from webmine.urls import MAX_URL_LENGTH, endpoint_of

logger = logging.getLogger(__name__)
_INSTEAD_OF_A_BROWSER = (
    "Use engine=serper, which gives the same ranking through an API, or answer for it yourself with "
    "-s ROBOTSTXT_OBEY=0."
)


class EngineClient:
    def __init__(self, crawler: Crawler, engines: list[Engine]) -> None:
        self._crawler = crawler
        self.engines = list(engines)
        # The user typed their addresses, which may be private and may hold keys.
        address_keys(crawler).learn(engine.endpoint for engine in engines)
        named_hosts(crawler).update(endpoint_of(engine.endpoint) for engine in engines)
        self._own_hosts = {urlsplit(engine.endpoint).hostname for engine in engines}

    def name_own_results(self, urls: Iterable[str]) -> None:
        """An engine may index a server on its own host. So the port of such a result counts as named."""
        own = (
            found for found in map(endpoint_of, urls) if urlsplit(f"//{found}").hostname in self._own_hosts
        )
        named_hosts(self._crawler).update(own)

    def check_browser(self) -> None:
        for engine in (engine for engine in self.engines if engine.needs_browser):
            if self._crawler.settings.getbool("ROBOTSTXT_OBEY"):
                hint = Hint(_INSTEAD_OF_A_BROWSER, ANOTHER)
                raise SearchError(f"The robots.txt of {engine.name} forbids crawlers its result pages.", hint)
            find_programs(self._crawler.settings)

    async def search(self, keyword: str, wanted: int) -> tuple[Engine, list[Hit]]:
        """The first engine that has results. One that fails is not asked again, unless it is the last."""
        *preferred, last = self.engines
        for engine in preferred:
            try:
                if hits := await collect_hits(engine, keyword, wanted, partial(self._fetch, engine)):
                    return engine, hits
            except SearchError as error:
                logger.warning("%s Asking %s instead.", error, last)
                if not isinstance(error, KeywordRefused):
                    self.engines.remove(engine)
        return last, await collect_hits(last, keyword, wanted, partial(self._fetch, last))

    async def _fetch(self, engine: Engine, asked: EngineRequest) -> Reply:
        if len(asked.url) > MAX_URL_LENGTH:
            raise KeywordRefused(
                f"The address to ask {engine} would be over {MAX_URL_LENGTH:,} characters long."
            )
        meta = {
            "dont_obey_robotstxt": engine.is_api,
            "dont_redirect": bool(engine.key_setting),  # a redirect would take the key along
            LEAST_DELAY: engine.min_delay,
        }
        request = Request(asked.url, NO_CALLBACK, asked.method, dict(asked.headers), asked.body, meta=meta)
        if engine.needs_browser:
            from webmine.crawling.browser.request import RenderRequest

            meta["max_retry_times"] = 0  # a CAPTCHA comes with HTTP 429, and is not to be asked for again
            request = RenderRequest(asked.url, own_site_only=True, meta=meta)
        try:
            response = await download(self._crawler, request)
        except NotRead as reason:
            hint = Hint("Check engine_url and the network.", CHECK_ADDRESS)
            cause = f"{engine} could not be asked ({reason})."
            raise Unreachable(cause, ANOTHER if reason.outcome == Outcome.ROBOTS else hint) from None
        headers = {str(name): value for name, value in response.headers.to_unicode_dict().items()}
        return Reply(response.status, response.url, headers, response.body)
