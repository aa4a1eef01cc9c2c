"""A user and password in an address are sent to that host as HTTP Basic authentication, and never stored."""

import re
from collections.abc import Iterable
from typing import Self
from urllib.parse import unquote, urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from w3lib.http import basic_auth_header

from webmine.crawling.current import address_keys
from webmine.urls import absolute_url, is_loopback, without_login

_WITH_LOGIN = re.compile(r"https?://[^/?#\s]*@[^/?#\s,;]+", re.I)


def logins_in(texts: Iterable[object]) -> dict[str, bytes]:
    """Return an Authorization header for the root of each address in the texts that has a user."""
    logins = {}
    for address in (address for text in texts for address in _WITH_LOGIN.findall(str(text))):
        user, _, password = address.partition("://")[2].rpartition("@")[0].partition(":")
        if user and (root := absolute_url(address)):
            header = basic_auth_header(unquote(user), unquote(password), encoding="utf-8")
            logins[root] = logins[root.replace("http:", "https:", 1)] = header
    return logins


class LoginMiddleware:
    """Knows the logins in the spider's arguments, and learns those in the addresses of requests.

    A request whose address holds a login or a key starts again without it.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._logins: dict[str, bytes] = dict(getattr(crawler.spider, "logins", {}))
        self._keys = address_keys(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> Request | None:
        if (plain := self._keys.mask(without_login(request.url))) != request.url:
            self._logins = logins_in([request.url.partition("?")[0]]) | self._logins
            return request.replace(url=plain, dont_filter=True)
        if self._logins and (header := self._logins.get(absolute_url("/", request.url) or "")):
            request.headers.setdefault("Authorization", header)
            if is_loopback(urlsplit(request.url).hostname or ""):
                request.meta.setdefault("proxy", None)
        return None
