"""What passes through the pipelines."""

from dataclasses import dataclass, field
from typing import Any

from webmine.crawling.workers.page_work import Reading
from webmine.outcomes import NotRead, Outcome
from webmine.store.frontier.queue import NewTask, Task
from webmine.store.prepared import PreparedPage, Source


@dataclass(slots=True)
class Visit:
    """One address on its way from the spider to the store, whether or not it could be read."""

    task: Task
    url: str  # after any redirects
    outcome: str = Outcome.PENDING
    detail: str = ""
    body: bytes = field(default=b"", repr=False)
    headers: dict[str, str] = field(default_factory=dict, repr=False)  # names in lower case
    reading: Reading | None = field(default=None, repr=False)
    page: PreparedPage | None = None  # set only while the page is to be kept
    kept_file: Source | None = field(default=None, repr=False)  # a scan, which has no page
    measures: list[dict[str, Any]] = field(default_factory=list)  # one for each keyword that it ranks for
    found: list[NewTask] = field(default_factory=list, repr=False)
    frontier_row: dict[str, Any] = field(default_factory=dict)  # values to store with its address
    spends_budget: bool = False

    def set_aside(self, reason: NotRead) -> None:
        self.outcome, self.detail, self.page = reason.outcome, reason.detail, None


@dataclass(slots=True)
class Page:
    """A stored page, as feeds (-O) and later pipelines get it."""

    url: str
    title: str
    published: str | None
    text: str
    word_count: int
    fields: dict[str, Any]
    keywords: list[dict[str, Any]]
