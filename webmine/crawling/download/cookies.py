"""Cookies, kept in memory for one run, in a jar for each host.

Scrapy's own middleware shares cookies among the hosts of a domain, and has tldextract download the list
of public suffixes to do so. Here only a host and its `www.` share them, so no list is needed.
"""

import urllib.request
from email.message import Message
from http.cookiejar import Cookie, CookieJar
from types import SimpleNamespace
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from webmine.crawling.download import Middleware
from webmine.crawling.run import run_of

COOKIES_USED = "webmine/cookies/from_file"  # a stat
# The least that RFC 6265 asks a client to keep.
_MAX_COOKIE_BYTES = 4096
_MAX_COOKIES_A_HOST = 50
_OWN_HEADER = "own_cookie_header"  # a meta key: what the request had before the jar's cookies were added


class CookieMiddleware(Middleware):
    """Supports Scrapy's `Request(cookies=...)`, and its meta keys `cookiejar` and `dont_merge_cookies`."""

    switch = "COOKIES_ENABLED"

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._jars: dict[tuple[Any, str], CookieJar] = {}

    def process_request(self, request: Request) -> None:
        if request.meta.get("dont_merge_cookies") or not request.url.startswith("http"):
            return
        jar, asked = self._jar_for(request), urllib.request.Request(request.url)
        _keep(jar, request.url, _given_with(request))
        jar.add_cookie_header(asked)
        if kept := asked.get_header("Cookie"):
            own = request.meta[_OWN_HEADER] = request.headers.get("Cookie")
            pairs = f"{kept}; {own.decode('latin-1')}" if own else kept
            if own:  # a browser sends the cookies that its page has got, and those are the newer
                pairs = "; ".join({pair.partition("=")[0]: pair for pair in pairs.split("; ")}.values())
            request.headers["Cookie"] = pairs.encode("latin-1", "replace")

    def process_response(self, request: Request, response: Response) -> Response:
        _restore_header(request)
        if "Set-Cookie" in response.headers and not request.meta.get("dont_merge_cookies"):
            lines = [line.decode("latin-1") for line in response.headers.getlist("Set-Cookie")]
            _keep(self._jar_for(request), request.url, lines)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        _restore_header(request)

    def _jar_for(self, request: Request) -> CookieJar:
        """A new one starts with those of the user's cookies that are for its host."""
        host = (urlparse_cached(request).hostname or "").removeprefix("www.")
        key = (request.meta.get("cookiejar"), host)
        if key not in self._jars:
            self._jars[key], run = CookieJar(), run_of(self._crawler)
            for cookie in run.cookies if run else ():
                if _is_for(cookie, host):
                    self._jars[key].set_cookie(cookie)
                    self._crawler.stats.inc_value(COOKIES_USED)
        return self._jars[key]


def _is_for(cookie: Cookie, host: str) -> bool:
    if cookie.domain_initial_dot:
        return f".www.{host}".endswith(cookie.domain)
    return cookie.domain in (host, f"www.{host}", f"{host}.local")


def _keep(jar: CookieJar, url: str, lines: list[str]) -> None:
    """Put Set-Cookie lines into the jar. When it is full, those that expire soonest make room."""
    if not lines:
        return
    headers = Message()
    for line in lines[:_MAX_COOKIES_A_HOST]:
        if len(line) <= _MAX_COOKIE_BYTES:
            headers["Set-Cookie"] = line
    jar.extract_cookies(SimpleNamespace(info=lambda: headers), urllib.request.Request(url))  # type: ignore[arg-type]
    for cookie in sorted(jar, key=lambda cookie: cookie.expires or float("inf"))[:-_MAX_COOKIES_A_HOST]:
        jar.clear(cookie.domain, cookie.path, cookie.name)


def _given_with(request: Request) -> list[str]:
    """Return the request's own cookies as Set-Cookie lines."""
    given: Any = request.cookies
    if isinstance(given, dict):
        given = [{"name": name, "value": value} for name, value in given.items()]
    return [
        f"{_text(cookie['name'])}={_text(cookie['value'])}; Path={_text(cookie.get('path') or '/')}"
        for cookie in given
    ]


def _text(value: object) -> str:
    return (value if isinstance(value, bytes) else str(value).encode()).decode("latin-1")


def _restore_header(request: Request) -> None:
    """A redirect or retry copies the request, and must get the jar's cookies afresh."""
    if _OWN_HEADER in request.meta:
        del request.headers["Cookie"]
        if own := request.meta.pop(_OWN_HEADER):
            request.headers["Cookie"] = own
