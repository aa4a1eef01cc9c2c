"""Scrapy's own scheduler, with its duplicate filter and priorities, for a plain spider."""

from collections.abc import Callable
from typing import Any

from scrapy import Request
from scrapy.core.scheduler import Scheduler
from twisted.python.failure import Failure

from webmine.crawling.current import mining_spider
from webmine.crawling.plain.adapter import SpiderAdapter
from webmine.crawling.session import Postponed


class PlainScheduler(Scheduler):
    """Scrapy has no signal for a failed request, so each one leaves here with an errback that records it."""

    def next_request(self) -> Request | None:
        request = super().next_request()
        adapter = self.crawler and mining_spider(self.crawler)
        if request and isinstance(adapter, SpiderAdapter):
            request.errback = _Errback(self, adapter, request.errback)
        return request

    def enqueue_request(self, request: Request) -> bool:
        if isinstance(request.errback, _Errback):  # a retry or redirect, which JOBDIR may have to write down
            request.errback = request.errback.own
        return super().enqueue_request(request)


class _Errback:
    def __init__(
        self, scheduler: Scheduler, adapter: SpiderAdapter, own: Callable[[Failure], Any] | None
    ) -> None:
        self._scheduler, self._adapter = scheduler, adapter
        self.own = own

    def __call__(self, failure: Failure) -> Any:
        assert failure.value is not None
        request = failure.request  # type: ignore[attr-defined]
        if isinstance(failure.value, Postponed):
            if self._adapter.can_resume:  # the run stopped while it waited for its host's turn
                self._scheduler.enqueue_request(request.replace(dont_filter=True))
            return None
        self._adapter.record_failure(request, failure.value)
        return self.own(failure) if self.own else None
