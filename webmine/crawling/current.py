"""What a Scrapy component can ask about the crawl that it is part of, whoever wrote the spider."""

from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from scrapy.crawler import Crawler

from webmine.address_keys import Keys

if TYPE_CHECKING:
    from webmine.crawling.spider import MiningSpider

_address_keys: WeakKeyDictionary[Crawler, Keys] = WeakKeyDictionary()
_named_hosts: WeakKeyDictionary[Crawler, set[str]] = WeakKeyDictionary()
_typed_arguments: WeakKeyDictionary[Crawler, dict[str, Any]] = WeakKeyDictionary()


def mining_spider(crawler: Crawler) -> "MiningSpider[Any] | None":
    """The spider, or the adapter of a plain one. None where nothing is stored, as in `scrapy shell`."""
    return getattr(crawler, "mining_spider", None)


def typed_arguments(crawler: Crawler) -> dict[str, Any]:
    """What the command was given with -a, which a spider's own `__init__` need not keep."""
    return _typed_arguments.setdefault(crawler, {})


def address_keys(crawler: Crawler) -> Keys:
    """The keys in the addresses that the user typed."""
    return _address_keys.setdefault(crawler, Keys())


def named_hosts(crawler: Crawler) -> set[str]:
    """The hosts that the user typed, each with its port, which are fetched even if they are private."""
    return _named_hosts.setdefault(crawler, set())
