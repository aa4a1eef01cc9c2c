"""A key in a start address is put into each request as it leaves, and taken out of what comes back."""

from collections.abc import Awaitable, Callable
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response, TextResponse

from webmine.address_keys import SiteKeys
from webmine.crawling.current import address_keys

_ADDRESS_HEADERS = ("Location", "Content-Location", "Link", "Refresh")


class KeyMiddleware:
    """It stands after decompression, and before a refresh tag is followed."""

    def __init__(self, crawler: Crawler) -> None:
        self._keys = address_keys(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_response(self, request: Request, response: Response) -> Response:
        keys = self._keys.at(request.url)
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
