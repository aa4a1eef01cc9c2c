"""The one item of a crawl, and how an answer becomes one."""

from copy import deepcopy
from dataclasses import fields, replace
from typing import Any

from scrapy.http import Response

from webmine.crawling.workers.page_work import Reading
from webmine.items import Page
from webmine.outcomes import NotRead, Outcome, http_outcome
from webmine.pages.error_pages import has_challenge_markup
from webmine.pages.reading import decode
from webmine.pages.sources import ReadingOptions, login_wall, read_source
from webmine.store.frontier.queue import NewTask, Task
from webmine.store.prepared import PreparedPage, Source
from webmine.urls import host_of, without_secrets

_KEPT_HEADERS = ("content-type", "etag", "last-modified", "set-cookie", "x-robots-tag")
_SIGN_IN_STATUSES = (401, 403, 404)
_CHALLENGE_STATUSES = (401, 403, 429, 503)
_LARGEST_WALL = 2**20  # bytes; these are read in the crawl's own process


def unleased_task(number: int, url: str) -> Task:
    """For an address that did not come from the frontier."""
    unknown: dict[str, Any] = dict.fromkeys(spec.name for spec in fields(Task))
    return replace(Task(**unknown), id=number, url=url, host=host_of(url), depth=0)


_NO_TASK = unleased_task(0, "")  # of a copy that a pipeline makes with `dataclasses.replace`


class Visit(Page):
    """One address on its way from the spider to the store, whether or not it could be read.

    Adapters and feeds see only the fields of Page. The rest is the crawl's own.
    """

    reading: Reading | None = None
    prepared: PreparedPage | None = None  # its form for the store; None unless the page is to be kept
    kept_file: Source | None = None  # a scan, which has no page
    measured_text: str | None = None  # the text that the keywords were counted in
    label: str | None = None
    detail = ""
    new_text = 0.0  # from 0 to 1: how much it says that its host has not said before
    spends_budget = False
    deletes_page = False  # the page that is stored for this address is to go
    is_held = False  # the store is changed only at the end of the round, if this is no site notice
    is_announced = False  # the spider has seen how it went
    is_recorded = False  # it has been handed to the store

    def __init__(
        self,
        task: Task = _NO_TASK,
        url: str = "",
        outcome: str = Outcome.PENDING,
        body: bytes = b"",
        headers: dict[str, str] | None = None,
        prepared: PreparedPage | None = None,
        **given: Any,
    ) -> None:
        """`given` are the values of Page that override what is read."""
        super().__init__(url, **given)
        self.task, self.outcome, self.body, self.given = task, outcome, body, given
        self.headers = headers or {}  # names in lower case
        self.fetched_url = url  # after any redirects, whatever a pipeline makes of `url`
        self.found: list[NewTask] = []
        self.frontier_row: dict[str, Any] = {}  # values to store with its address
        if prepared:
            self.take(prepared)

    def __repr__(self) -> str:
        """Scrapy logs it when a pipeline fails, which may be the one that was to redact the text."""
        return f"<Visit {self.url}>"

    @property
    def content_type(self) -> str:
        return self.headers.get("content-type", "").partition("\n")[0]

    @property
    def html(self) -> str:
        """The source, as it was fetched."""
        return decode(self.body, self.content_type)

    def take(self, prepared: PreparedPage) -> None:
        """Show the values as the store will have them."""
        self.prepared, self.url, self.word_count = prepared, prepared.url, prepared.word_count
        self.title, self.text = prepared.title, prepared.text
        self.published = prepared.published.isoformat() if prepared.published else None
        self.fields = deepcopy(prepared.fields)  # so that a change to them can be seen

    def set_aside(self, reason: NotRead) -> None:
        self.outcome, self.detail, self.prepared = reason.outcome, reason.detail, None

    def discard_page(self) -> None:
        """Store no page, and nothing that would make the next run take this version for stored."""
        self.prepared = None
        self.frontier_row.pop("digest", None)
        self.frontier_row |= dict.fromkeys(self.frontier_row.keys() & {"etag", "last_modified", "change"})


def visit_of(task: Task, response: Response) -> Visit:
    headers = {
        name: b"\n".join(values).decode("latin-1").replace("\0", "")
        for name in _KEPT_HEADERS
        if (values := response.headers.getlist(name))
    }
    was_redirected = bool(response.request and response.meta.get("redirect_urls"))
    url = response.url.partition("#")[0] if was_redirected else task.url
    visit = Visit(task, url, body=response.body, headers=headers)
    if response.status in _SIGN_IN_STATUSES and shows_login_wall(response.body, visit.content_type):
        visit.set_aside(login_wall(response.status))
    elif response.status in _CHALLENGE_STATUSES and has_challenge_markup(response.body):
        visit.set_aside(NotRead(Outcome.BOT_WALL, f"a bot check, with HTTP {response.status}"))
    elif not 200 <= response.status < 300:
        location = (response.headers.get("Location") or b"").decode("latin-1")
        detail = f"redirects to {without_secrets(location)[:200]}" if location else ""
        visit.set_aside(NotRead(http_outcome(response.status), detail))
    return visit


def shows_login_wall(body: bytes, content_type: str) -> bool:
    """For answers that no worker reads: errors, and those that a plain spider has read itself."""
    if len(body) > _LARGEST_WALL or "html" not in (content_type or "html"):
        return False
    from webmine.pages.content.sign_in import SAYS_SIGN_IN

    try:
        if not SAYS_SIGN_IN.search(decode(body, content_type)):
            return False
        return read_source(body, "", content_type, ReadingOptions()).is_login_wall
    except NotRead:
        return False
