"""Scripts and style sheets, fetched once for all the pages of a site that share them."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from weakref import WeakValueDictionary

from scrapy import Request
from scrapy.http import Response

_MAX_BYTES = 64 * 2**20
_OVERHEAD_BYTES = 2000
_KEPT_STATUSES = (200, 301, 308, 404, 410)
_Key = tuple[str, str, bytes | None]


class Assets:
    def __init__(self) -> None:
        self._room = _MAX_BYTES
        self._kept: OrderedDict[_Key, Response] = OrderedDict()
        self._locks: WeakValueDictionary[_Key, asyncio.Lock] = WeakValueDictionary()

    async def get(
        self, request: Request, page_host: str, download: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        # What one site's pages may have, another's may not.
        key = (request.url, page_host, request.headers.get("Origin"))
        async with self._locks.setdefault(key, asyncio.Lock()):
            if key in self._kept:
                self._kept.move_to_end(key)
                return self._kept[key]
            response = await download(request)
            control = b",".join(response.headers.getlist("Cache-Control")).lower()
            if response.status in _KEPT_STATUSES and b"no-store" not in control:
                self._keep(key, response)
            return response

    def _keep(self, key: _Key, response: Response) -> None:
        self._kept[key] = response
        self._room -= len(response.body) + _OVERHEAD_BYTES
        while self._room < 0:
            self._room += len(self._kept.popitem(last=False)[1].body) + _OVERHEAD_BYTES
