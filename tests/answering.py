"""A site that answers a crawl in this process from a function, with no connection."""

import time
from unittest.mock import patch

from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.http import Headers
from scrapy.responsetypes import responsetypes

from tests.servers import Asked, Server


class Answering(Server):
    """Takes a Server's routes. Only Scrapy's transport is replaced, so streams, resets, timeouts, limits
    of size and holding need a real Server, as do browsers and other processes."""

    def server_activate(self):
        """The port is kept, so that the address is nobody else's, but nothing listens."""

    def __enter__(self):
        download = HTTP11DownloadHandler.download_request

        async def answer_or_download(handler, request):
            if request.url == self.url or request.url.startswith(f"{self.url}/"):
                return self._respond(request)
            return await download(handler, request)

        self._patch = patch.object(HTTP11DownloadHandler, "download_request", answer_or_download)
        self._patch.start()
        return self

    def __exit__(self, *exception):
        self._patch.stop()
        self.server_close()

    def _respond(self, request):
        target = request.url.removeprefix(self.url).partition("#")[0] or "/"
        reply = self.answer(Asked(target, request.headers.to_unicode_dict(), request.body, time.monotonic()))
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        headers = Headers({"Content-Type": reply.content_type, **reply.headers})
        kind = responsetypes.from_args(headers=headers, url=request.url, body=body)
        return kind(request.url, status=reply.status, headers=headers, body=body)
