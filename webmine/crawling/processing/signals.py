"""The signals through which spiders and pipelines meet. An error in a receiver reaches the sender."""

from typing import Any

from scrapy.crawler import Crawler
from twisted.python.failure import Failure

# With `visit`: an address has been read, or has failed. No pipeline after cleaning has seen it yet.
visit_read = object()
# With `connection` and `visits`, in this order, in the store's thread and in one transaction.
before_saving = object()
saving = object()
after_saving = object()
# In a thread, in the one run that does the closing analysis, once every page is stored.
crawl_ended = object()


def send(crawler: Crawler, signal: object, **arguments: Any) -> None:
    for _receiver, result in crawler.signals.send_catch_log(signal, dont_log=Exception, **arguments):
        if isinstance(result, Failure):
            result.raiseException()
