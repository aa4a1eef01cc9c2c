"""Where the features add their shares to the report, to the front page and to every template."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from webmine.registry import Hook
from webmine.store.database import Collection
from webmine.store.prepared import site_of


class ReportSection(NamedTuple):
    anchor: str
    label: str  # in the table of contents
    template: str  # it gets `shown` and `anchor`, and writes its own heading
    shown: Any
    figures: Mapping[str, int | str] = {}  # for the report's head


class CardPart(NamedTuple):
    """A share of a collection's card on the front page."""

    label: str  # of a link
    endpoint: str
    template: str = ""  # it gets `shown`
    shown: Any = None


REPORT_SECTIONS: Hook[Callable[[Collection], Iterable[ReportSection]]] = Hook()
CARD_PARTS: Hook[Callable[[Collection], CardPart | None]] = Hook()
TEMPLATE_FILTERS: Hook[Callable[[], Mapping[str, Callable[..., Any]]]] = Hook()


def is_web_address(url: str) -> bool:
    """Only these become links: a stored address may be a file, a row's id or a script."""
    return url.lower().startswith(("http://", "https://")) and bool(site_of(url))


def outside_link(_page_id: int | None, url: str) -> str | None:
    """Where a page's title leads in a file that is read without the workbench."""
    return url if is_web_address(url) else None
