"""Asks search engines through Scrapy's downloader, so that the same limits and delays hold."""

import logging
from functools import partial

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK

from webmine.crawling.download import LEAST_DELAY
from webmine.crawling.failures import explain
from webmine.crawling.session import Postponed
from webmine.engines import Engine, EngineRequest, Hit, Reply, collect_hits
from webmine.errors import SearchError
from webmine.outcomes import Outcome

logger = logging.getLogger(__name__)


class EngineClient:
    def __init__(self, crawler: Crawler, engines: list[Engine]) -> None:
        self._crawler = crawler
        self._engines = list(engines)

    async def search(self, keyword: str, wanted: int) -> tuple[Engine, list[Hit]]:
        """The first engine that has results. One that fails is not asked again, unless it is the last."""
        *preferred, last = self._engines
        for engine in preferred:
            try:
                if hits := await collect_hits(engine, keyword, wanted, partial(self._fetch, engine)):
                    return engine, hits
            except SearchError as error:
                logger.warning("%s Asking %s instead.", error, last)
                self._engines.remove(engine)
        return last, await collect_hits(last, keyword, wanted, partial(self._fetch, last))

    async def _fetch(self, engine: Engine, asked: EngineRequest) -> Reply:
        meta = {
            "dont_obey_robotstxt": engine.is_api,
            "dont_redirect": bool(engine.key_setting),  # a redirect would take the key along
            LEAST_DELAY: engine.min_delay,
        }
        request = Request(asked.url, NO_CALLBACK, asked.method, dict(asked.headers), asked.body, meta=meta)
        try:
            response = await self._crawler.engine.download_async(request)
        except Postponed:
            raise
        except Exception as error:
            reason = explain(error)
            advice = (
                "Choose another engine."
                if reason.outcome == Outcome.ROBOTS
                else "Check engine_url and the network."
            )
            raise SearchError(f"{engine} could not be asked ({reason}). {advice}") from None
        return Reply(response.status, response.url, dict(response.headers.to_unicode_dict()), response.body)
