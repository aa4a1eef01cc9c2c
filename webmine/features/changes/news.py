"""What a digest tells."""

from dataclasses import dataclass, field
from datetime import date, datetime
from enum import StrEnum

from webmine.features.tables import ItemNews
from webmine.text.differences.edits import Edit
from webmine.text.messages.wording import counted


class NewsKind(StrEnum):
    """In the order in which a digest gives them. These words are stored."""

    CHANGED = "changed"
    JUDGMENT = "judgment"  # a new page that is a judgment
    NEW = "new"
    GONE = "gone"
    ENTERED = "entered"  # a keyword's high tier
    LEFT = "left"


ARRIVALS = (NewsKind.NEW, NewsKind.JUDGMENT)
TIER_MOVES = (NewsKind.ENTERED, NewsKind.LEFT)
HEADINGS = {
    NewsKind.CHANGED: "Changed",
    NewsKind.JUDGMENT: "New judgments",
    NewsKind.NEW: "New",
    NewsKind.GONE: "Gone",
    NewsKind.ENTERED: "Entered a high tier",
    NewsKind.LEFT: "Left a high tier",
}
_COUNTED_AS = {NewsKind.ENTERED: "entered a high tier", NewsKind.LEFT: "left a high tier"}


@dataclass(frozen=True)
class News:
    kind: NewsKind
    url: str
    page_id: int | None
    title: str | None
    published: date | None
    keyword: str | None
    detail: str | None
    at: float
    edits: list[Edit]  # of a changed page


@dataclass(frozen=True)
class Digest:
    id: int
    at: datetime
    spider: str
    is_first: bool  # the collection had no pages before
    failure: str | None
    counts: dict[NewsKind, int]
    entries: dict[NewsKind, list[News]]  # the first of each kind
    item_counts: dict[str, int] = field(default_factory=dict)
    item_entries: dict[str, list[ItemNews]] = field(default_factory=dict)

    @property
    def has_news(self) -> bool:
        return bool(self.counts or self.item_counts)

    @property
    def news(self) -> str:
        """For example "2 changed, 1 new judgment, 1 gone"."""
        parts = [
            counted(count, "new judgment")
            if kind is NewsKind.JUDGMENT
            else f"{count:,} {_COUNTED_AS.get(kind, kind)}"
            for kind, count in self.counts.items()
        ]
        parts += [counted(count, f"{change} item") for change, count in self.item_counts.items()]
        return ", ".join(parts) or "no news"

    @property
    def summary(self) -> str:
        return f"{self.news}; the run failed" if self.failure else self.news
