"""Scrapy's own scheduler, with its duplicate filter and priorities, for a plain spider."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from scrapy import Request
from scrapy.core.scheduler import Scheduler
from twisted.python.failure import Failure

from webmine.crawling.plain.run import PlainRun
from webmine.crawling.run import run_of
from webmine.crawling.session import Postponed


class PlainScheduler(Scheduler):
    """Scrapy has no signal for a failed request, so each one leaves here with an errback that records it."""

    def next_request(self) -> Request | None:
        request, run = super().next_request(), self.crawler and run_of(self.crawler)
        if request and isinstance(run, PlainRun):
            request.errback = _Errback(self, run, request.errback)
        return request

    def enqueue_request(self, request: Request) -> bool:
        if isinstance(request.errback, _Errback):  # a retry or redirect, which JOBDIR may have to write down
            request.errback = request.errback.own
        return super().enqueue_request(request)


@dataclass(eq=False)
class _Errback:
    scheduler: Scheduler
    run: PlainRun
    own: Callable[[Failure], Any] | None

    def __call__(self, failure: Failure) -> Any:
        assert failure.value is not None
        request = failure.request  # type: ignore[attr-defined]
        if isinstance(failure.value, Postponed):
            if self.run.can_resume:  # the run stopped while it waited for its host's turn
                self.scheduler.enqueue_request(request.replace(dont_filter=True))
            return None
        self.run.request_failed(request, failure.value)
        return self.own(failure) if self.own else None
