"""The request for a rendered page."""

from typing import Any

from scrapy.http import Response
from scrapy_selenium import SeleniumRequest


class RenderRequest(SeleniumRequest):
    """A SeleniumRequest that keeps its options in `replace()`, and is no duplicate of the plain request.

    `wait_for` is a CSS selector. `fetched` is the page as it has just arrived, which saves asking again.
    With `own_site_only` the page gets nothing from other sites.
    """

    attributes = (
        *SeleniumRequest.attributes,
        *("wait_time", "wait_until", "screenshot", "script"),
        *("wait_for", "scrolls", "fetched", "own_site_only"),
    )

    def __init__(
        self,
        url: str,
        *,
        wait_for: str | None = None,
        scrolls: int = 0,
        fetched: Response | None = None,
        own_site_only: bool = False,
        dont_filter: bool = True,
        **options: Any,
    ) -> None:
        super().__init__(url=url, dont_filter=dont_filter, **options)
        self.wait_for = wait_for
        self.scrolls = scrolls
        self.fetched = fetched
        self.own_site_only = own_site_only
