"""The passwords and keys in start addresses, which only their own sites get, and nothing stores.

A password goes as Basic authentication. A key is put into each request as it leaves, and taken out of
what comes back.
"""

import re
from collections.abc import Awaitable, Callable, Iterable
from urllib.parse import unquote, urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response, TextResponse
from w3lib.http import basic_auth_header

from webmine.address_keys import SiteKeys
from webmine.crawling.download import Middleware
from webmine.crawling.run import address_keys, run_of
from webmine.urls import absolute_url, is_loopback, without_login

_WITH_LOGIN = re.compile(r"https?://[^/?#\s]*@[^/?#\s,;]+", re.I)
_ADDRESS_HEADERS = ("Location", "Content-Location", "Link", "Refresh")


def logins_in(texts: Iterable[object]) -> dict[str, bytes]:
    """Return an Authorization header for the root of each address in the texts that has a user."""
    logins = {}
    for address in (address for text in texts for address in _WITH_LOGIN.findall(str(text))):
        user, _, password = address.partition("://")[2].rpartition("@")[0].partition(":")
        if user and (root := absolute_url(address)):
            header = basic_auth_header(unquote(user), unquote(password), encoding="utf-8")
            logins[root] = logins[root.replace("http:", "https:", 1)] = header
    return logins


class LoginMiddleware(Middleware):
    """Knows the logins in the spider's arguments, and learns those in the addresses of requests.

    A request whose address holds a login or a key starts again without it.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._logins = logins_in(run.typed.values()) if (run := run_of(crawler)) else {}
        self._keys = address_keys(crawler)

    def process_request(self, request: Request) -> Request | None:
        if (plain := self._keys.mask(without_login(request.url))) != request.url:
            self._logins = logins_in([request.url.partition("?")[0]]) | self._logins
            return request.replace(url=plain, dont_filter=True)
        if self._logins and (header := self._logins.get(absolute_url("/", request.url) or "")):
            request.headers.setdefault("Authorization", header)
            if is_loopback(urlsplit(request.url).hostname or ""):
                request.meta.setdefault("proxy", None)
        return None


class KeyMiddleware(Middleware):
    """It stands after decompression, and before a refresh tag is followed."""

    def process_response(self, request: Request, response: Response) -> Response:
        keys = address_keys(self._crawler).at(request.url)
        # A PDF finds its parts by their offsets, which a mask would shift.
        if keys is None or not isinstance(response, TextResponse) or response.body.startswith(b"%PDF"):
            return response
        body = keys.mask(response.body.decode("latin-1"), request.url).encode("latin-1")
        return response if body == response.body else response.replace(body=body)


async def send_with_keys(
    request: Request, keys: SiteKeys, send: Callable[[Request], Awaitable[Response]]
) -> Response:
    """A page's scripts may have moved a mask to a header or a form."""

    def unmasked(data: bytes) -> bytes:
        return keys.unmask(data.decode("latin-1")).encode("latin-1", "replace")

    headers = {name: list(map(unmasked, values)) for name, values in request.headers.items()}
    sent = request.replace(url=keys.unmask(request.url), headers=headers, body=unmasked(request.body))
    try:
        response = await send(sent)
    finally:
        request.meta.update(sent.meta)
    response = response.replace(url=keys.mask(response.url) if response.url != sent.url else request.url)
    response.request = request
    for name in _ADDRESS_HEADERS:
        if values := response.headers.getlist(name):
            masked = [keys.mask(value.decode("latin-1"), request.url) for value in values]
            response.headers.setlist(name, [value.encode("latin-1") for value in masked])
    return response
