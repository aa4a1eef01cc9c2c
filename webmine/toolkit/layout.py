"""Where the features add their shares to the report, to the front page and to every template."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from webmine.registry import Hook

if TYPE_CHECKING:
    from webmine.store.database import Collection


class ReportSection(NamedTuple):
    anchor: str
    label: str  # in the table of contents
    template: str  # it gets `shown` and `anchor`, and writes its own heading
    shown: Any
    figures: tuple[tuple[str, str], ...] = ()  # names and values for the report's head


class CardPart(NamedTuple):
    """A share of a collection's card on the front page."""

    label: str  # of a link
    endpoint: str
    template: str = ""  # it gets `shown`
    shown: Any = None


REPORT_SECTIONS: Hook[Callable[["Collection"], Iterable[ReportSection]]] = Hook()
CARD_PARTS: Hook[Callable[["Collection"], CardPart | None]] = Hook()
TEMPLATE_FILTERS: Hook[Callable[[], Mapping[str, Callable[..., Any]]]] = Hook()
