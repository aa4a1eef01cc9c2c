"""Redirects and refresh tags: Scrapy's own middlewares, with the cases that they get wrong for a crawl."""

from scrapy import Request
from scrapy.downloadermiddlewares import redirect
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from webmine.outcomes import NotRead, Outcome
from webmine.urls import canonical_url

IGNORE_REFRESH = "ignore_refresh"  # a meta key: the answer is not a web page, whatever it looks like
_OPENING_BYTES = 4 * 4096
_VALIDATORS = ("If-None-Match", "If-Modified-Since")


class RedirectMiddleware(redirect.RedirectMiddleware):
    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        try:
            return _without_validators(super().process_response(request, response))
        except IgnoreRequest:
            raise too_many_redirects() from None


class RefreshMiddleware(redirect.MetaRefreshMiddleware):
    """Follows a refresh tag, unless it is on an error page or only loads the same page again."""

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if not 200 <= response.status < 300 or request.meta.get(IGNORE_REFRESH):
            return response
        # Scrapy decodes and parses the whole page, although it looks for the tag only at its start.
        if b"refresh" not in response.body[:_OPENING_BYTES].replace(b"\0", b"").lower():
            return response
        try:
            following = super().process_response(request, response)
        except IgnoreRequest:
            raise too_many_redirects() from None
        if isinstance(following, Request):
            visited = [canonical_url(url) for url in following.meta["redirect_urls"]]
            # With a new cookie, a second visit may get another answer.
            if visited.count(canonical_url(following.url)) > ("Set-Cookie" in response.headers):
                return response
        return _without_validators(following)


def too_many_redirects() -> NotRead:
    return NotRead(Outcome.TOO_MANY_REDIRECTS, "more than REDIRECT_MAX_TIMES")


def _without_validators(following: Request | Response) -> Request | Response:
    """A date or tag describes one address. Another could answer 304 to it, and never be read."""
    if isinstance(following, Request):
        for name in _VALIDATORS:
            following.headers.pop(name, None)
    return following
