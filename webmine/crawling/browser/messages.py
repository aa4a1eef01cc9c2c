"""Between the DevTools protocol's paused requests and Scrapy's requests and responses."""

from base64 import b64decode, b64encode
from typing import Any

from scrapy import Request
from scrapy.http import HtmlResponse, Response
from scrapy.http.request import NO_CALLBACK

from webmine.outcomes import NotRead
from webmine.pages.reading import Kind, decode, kind_of

# Meta keys of a rendered response.
LACKING = "lacking"  # a NotRead for the first script or data that the page could not have
AWAITED_IN_VAIN = "awaited_in_vain"
# The downloader names itself and chooses the encodings. A cached answer must be whole.
_OUR_REQUEST_HEADERS = ("user-agent", "sec-ch-", "accept-encoding", "content-length", "if-", "host")
# The body is decoded already, and is for showing.
_SPENT_RESPONSE_HEADERS = (
    b"content-encoding",
    b"content-length",
    b"transfer-encoding",
    b"content-disposition",
)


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
        if name.lower() not in _SPENT_RESPONSE_HEADERS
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
        return kind_of(response.body, _content_type(response)) is Kind.HTML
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
