"""What passes through the pipelines."""

from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, Self

from webmine.crawling.workers.page_work import Reading
from webmine.outcomes import NotRead, Outcome
from webmine.pages.reading import decode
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
    keywords: list[dict[str, Any]] = field(default_factory=list)  # each that it ranks for, with its counts
    measured_text: str | None = field(default=None, repr=False)  # the text that those counts are of
    given: dict[str, Any] = field(default_factory=dict, repr=False)  # a plain spider's own values
    label: str | None = None
    found: list[NewTask] = field(default_factory=list, repr=False)
    frontier_row: dict[str, Any] = field(default_factory=dict)  # values to store with its address
    new_text: float = 0.0  # from 0 to 1: how much it says that its host has not said before
    spends_budget: bool = False
    deletes_page: bool = False  # the page that is stored for this address is to go
    is_held: bool = False  # the store is changed only at the end of the round, if this is no site notice
    is_announced: bool = False  # the spider has seen how it went
    is_recorded: bool = False  # it has been handed to the store

    @property
    def content_type(self) -> str:
        return self.headers.get("content-type", "").partition("\n")[0]

    def set_aside(self, reason: NotRead) -> None:
        self.outcome, self.detail, self.page = reason.outcome, reason.detail, None

    def discard_page(self) -> None:
        """Store no page, and nothing that would make the next run take this version for stored."""
        self.page = None
        self.frontier_row.pop("digest", None)
        self.frontier_row |= dict.fromkeys(self.frontier_row.keys() & {"etag", "last_modified", "change"})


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

    # Most pipelines are written for the dict that their spider yields, whose other keys are now in `fields`.

    def keys(self) -> list[str]:
        return list(Page.__annotations__)

    def __contains__(self, name: str) -> bool:
        return name in Page.__annotations__ or name in self.fields

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name) if name in Page.__annotations__ else self.fields[name]

    def __setitem__(self, name: str, value: Any) -> None:
        if name in Page.__annotations__:
            setattr(self, name, value)
        else:
            self.fields[name] = value

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401


class PageInProgress(Page):
    """A page as the pipelines from cleaning to storage get it. ItemAdapter shows only the fields of Page."""

    visit: Visit

    @classmethod
    def of(cls, visit: Visit) -> Self:
        values: dict[str, Any] = {"title": "", "published": None, "text": "", "fields": {}} | visit.given
        page = cls(url=visit.url, word_count=0, keywords=visit.keywords, **values)
        page.visit = visit
        page.load()
        return page

    @property
    def html(self) -> str:
        """The source, as it was fetched."""
        return decode(self.visit.body, self.visit.content_type)

    def load(self) -> None:
        """Take the values of the visit's page, if it has one."""
        if page := self.visit.page:
            self.url, self.title, self.text = page.url, page.title, page.text
            self.fields = deepcopy(page.fields)  # so that a change to them can be seen
            self.published = page.published.isoformat() if page.published else None
            self.word_count = page.word_count

    def finished(self) -> Page:
        return Page(
            self.url, self.title, self.published, self.text, self.word_count, self.fields, self.keywords
        )
