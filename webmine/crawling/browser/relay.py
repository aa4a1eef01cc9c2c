"""Answers one page's requests through Scrapy's downloader, where robots.txt, delays and limits hold."""

import asyncio
from base64 import b64decode, b64encode
from collections import Counter, OrderedDict
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit
from weakref import WeakValueDictionary

from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Request, Response
from scrapy.http.request import NO_CALLBACK

from webmine.crawling.addresses import NAMED_HOSTS, STAY_ON
from webmine.crawling.download import LEAST_DELAY
from webmine.crawling.failures import explain
from webmine.crawling.run import named_hosts
from webmine.crawling.session import Postponed
from webmine.outcomes import PASSING_FAILURES, NotRead, Outcome, http_outcome
from webmine.pages.reading import FileType, decode, kind_of
from webmine.urls import canonical_url, endpoint_of, is_same_site, without_secrets

_KEPT_BYTES = 64 * 2**20
_OVERHEAD_BYTES = 2000
_KEPT_STATUSES = (200, 301, 308, 404, 410)
_Key = tuple[str, str, bytes | None]
if TYPE_CHECKING:
    from webmine.crawling.browser.request import RenderRequest

_MAX_REQUESTS = 200
_MORE_FOR_A_SCROLL = 5
_MAX_BYTES = 100 * 2**20
_AT_ONCE = 4
_POLLS_AFTER = 3  # requests for one path
_SHARED = ("Script", "Stylesheet")
_BRINGS_TEXT = ("Script", "XHR", "Fetch")
_WANTED = (*_SHARED, *_BRINGS_TEXT, "Document", "Preflight", "Other")  # a worker's script is "Other"
_METHODS = ("GET", "HEAD", "POST", "OPTIONS")
_DOCUMENT_META = (STAY_ON, LEAST_DELAY, "dont_obey_robotstxt", "max_retry_times")
# Meta keys of a rendered response.
LACKING = "lacking"  # a NotRead for the first script or data that the page could not have
AWAITED_IN_VAIN = "awaited_in_vain"
# The downloader names itself and chooses the encodings. A cached answer must be whole.
_OUR_REQUEST_HEADERS = ("user-agent", "sec-ch-", "accept-encoding", "content-length", "if-", "host")
# The body is decoded already, and is for showing.
_SPENT_HEADERS = (b"content-encoding", b"content-length", b"transfer-encoding", b"content-disposition")


class Assets:
    """Scripts and style sheets, fetched once for all the pages of a site that share them."""

    def __init__(self) -> None:
        self._room = _KEPT_BYTES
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


class Relay:
    """It lives on the reactor. The browser's thread only reads its attributes."""

    def __init__(self, crawler: Crawler, request: "RenderRequest", assets: Assets) -> None:
        self._crawler = crawler
        self._request = request
        self._assets = assets
        self.document: Response | None = None  # the last that the tab was given
        self.redirects: list[str] = []  # the addresses that it has left
        self.failure: Exception | None = None  # why there is no page
        self.lacking: NotRead | None = None  # the first script or data that the page could not have
        self.is_over = False  # there is nothing, or nothing more, to render
        self.answered = 0
        self.awaited = 0  # requests under way that may change the page
        self.seconds = 0.0  # spent on the page, apart from waiting for hosts
        self._excusing = 0  # requests under way whose time is not the page's fault
        self._excusable_seconds = crawler.settings.getfloat("WEBMINE_MAX_WAIT")
        self._requests_left = _MAX_REQUESTS + _MORE_FOR_A_SCROLL * request.scrolls
        self._bytes_left = _MAX_BYTES
        self._seen: set[int] = set()
        self._paths: Counter[str] = Counter()
        self._room = asyncio.Semaphore(_AT_ONCE)
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def _page_url(self) -> str:
        return (self.document or self._request).url

    def count_time(self, seconds: float) -> None:
        if self._excusing and self._excusable_seconds > 0:
            self._excusable_seconds -= seconds
        else:
            self.seconds += seconds

    def take(self, paused: dict[str, Any], tab: str, send: Callable[..., None]) -> None:
        is_page = paused["resourceType"] == "Document" and paused["frameId"] == tab
        if self.is_over or not (is_page or self._is_wanted(paused)):
            send("Fetch.failRequest", requestId=paused["requestId"], errorReason="Aborted")
            return
        task = asyncio.ensure_future(self._answer(paused, is_page, send))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _is_wanted(self, paused: dict[str, Any]) -> bool:
        asked, kind = paused["request"], paused["resourceType"]
        is_icon = kind == "Other" and asked["headers"].get("Accept", "").startswith("image/")
        if kind not in _WANTED or is_icon or asked["method"] not in _METHODS:
            return False
        if kind == "Document" or self._request.own_site_only:  # other sites' frames are advertisements
            return is_same_site(asked["url"], self._page_url)
        return True

    async def _answer(self, paused: dict[str, Any], is_page: bool, send: Callable[..., None]) -> None:
        asked = paused["request"]
        is_new, is_excused = (True, True) if is_page else self._novelty_of(asked)
        self.awaited += is_new
        self._excusing += is_excused
        try:
            response = await (self._page(asked) if is_page else self._part(asked, paused["resourceType"]))
        except Postponed as postponed:
            self._end(postponed)
            response = None
        if response is None or self.is_over:
            send("Fetch.failRequest", requestId=paused["requestId"], errorReason="Aborted")
        else:
            send("Fetch.fulfillRequest", requestId=paused["requestId"], **fulfilment(response))
        self.answered += is_new
        self.awaited -= is_new
        self._excusing -= is_excused

    def _novelty_of(self, asked: dict[str, Any]) -> tuple[bool, bool]:
        """A page that polls never ends. So a repeat is not waited for, and a near one is on the clock."""
        whole = hash((asked["method"], asked["url"], asked.get("postData")))
        is_new = whole not in self._seen
        self._seen.add(whole)
        path = asked["url"].partition("?")[0]
        self._paths[path] += 1
        return is_new, is_new and self._paths[path] <= _POLLS_AFTER

    async def _page(self, asked: dict[str, Any]) -> Response | None:
        meta = {key: value for key, value in self._request.meta.items() if key in _DOCUMENT_META}
        try:
            if self.document is None:
                self.document = self._request.fetched or await self._download(request_of(asked, meta))
            else:
                self.redirects.append(self.document.url)
                self._seen.clear()
                if len(self.redirects) > self._crawler.settings.getint("REDIRECT_MAX_TIMES"):
                    raise NotRead(Outcome.TOO_MANY_REDIRECTS, "more than REDIRECT_MAX_TIMES")
                self.document = await self._download(request_of(asked, meta))
        except Exception as error:
            self._end(error)
            return None
        # An error page is not run: its status says all, and it may be a bot check.
        if 200 <= self.document.status < 300 and is_html(self.document):
            return as_html(self.document)
        if not _redirect_target(self.document):
            self._end(None)
        return self.document

    async def _part(self, asked: dict[str, Any], kind: str) -> Response | None:
        try:
            request = request_of(asked, {"max_retry_times": 1})
            if kind in _SHARED:
                host = urlsplit(self._page_url).hostname or ""
                response = await self._assets.get(request, host, self._download_part)
            else:
                response = await self._download_part(request)
        except Postponed:
            raise
        except Exception as error:
            self._note_lack(kind, asked["url"], explain(error).outcome)
            return None
        if http_outcome(response.status) in PASSING_FAILURES:
            self._note_lack(kind, asked["url"], http_outcome(response.status))
        return response

    def _note_lack(self, kind: str, url: str, outcome: str) -> None:
        self._crawler.stats.inc_value(f"webmine/browser/lacking/{outcome}")
        if self.lacking is None and kind in _BRINGS_TEXT:
            self.lacking = NotRead(outcome, f"its scripts need {without_secrets(url)[:200]}")

    async def _download_part(self, request: Request) -> Response:
        self._requests_left -= 1
        is_one_too_many = self._requests_left < 0
        async with self._room:
            if self.is_over or is_one_too_many or self._bytes_left < 0:
                raise NotRead(Outcome.TOO_LARGE, "the page asks for too much")
            response = await self._download(request)
        self._bytes_left -= len(response.body)
        return response

    async def _download(self, request: Request) -> Response:
        # A private host that the user named, such as their search engine, is not for strangers' scripts.
        request.meta[NAMED_HOSTS] = {endpoint_of(self._page_url)} & named_hosts(self._crawler)
        return await self._crawler.engine.download_async(request)

    def _end(self, failure: Exception | None) -> None:
        if not self.is_over:
            self.failure, self.is_over = failure, True


def _redirect_target(response: Response) -> str | None:
    location = response.headers.get("Location")
    if response.status not in (301, 302, 303, 307, 308) or not location:
        return None
    return canonical_url(location.decode("latin-1"), response.url)


def request_of(asked: dict[str, Any], meta: dict[str, Any]) -> Request:
    """Redirects are left to the browser, which must know where it is, and which asks again for each."""
    headers = {
        name: value
        for name, value in asked["headers"].items()
        if not name.lower().startswith(_OUR_REQUEST_HEADERS)
    }
    body = b"".join(b64decode(part.get("bytes", "")) for part in asked.get("postDataEntries", []))
    return Request(
        asked["url"], NO_CALLBACK, asked["method"], headers, body, meta={**meta, "dont_redirect": True}
    )


def fulfilment(response: Response) -> dict[str, Any]:
    lines = [
        name + b": " + value.replace(b"\0", b"")
        for name, values in response.headers.items()
        if name.lower() not in _SPENT_HEADERS
        for value in values
    ]
    return {
        "responseCode": response.status,
        "responsePhrase": "-",  # without one, Chromium refuses a status that it does not know
        "binaryResponseHeaders": b64encode(b"\0".join(lines)).decode(),
        "body": b64encode(response.body).decode(),
    }


def is_html(response: Response) -> bool:
    try:
        return kind_of(response.body, _content_type(response)) is FileType.HTML
    except NotRead:
        return False


def as_html(response: Response, html: str | None = None) -> HtmlResponse:
    """In UTF-8, so that the browser reads the page as we do. `html` takes the place of the body."""
    if html is None:
        html = decode(response.body, _content_type(response))
    headers = response.headers.copy()
    headers["Content-Type"] = "text/html; charset=utf-8"
    headers.pop("Content-Length", None)
    return HtmlResponse(
        response.url, status=response.status, headers=headers, body=html.encode(errors="replace")
    )


def _content_type(response: Response) -> str:
    return (response.headers.get("Content-Type") or b"").decode("latin-1")
