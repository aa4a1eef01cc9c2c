"""What webmine must know of a court to read its judgments."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from webmine.pages.document import Document
from webmine.pages.markup.selection import Selector


class CitationMention(NamedTuple):
    """A citation in its one spelling, and where a text has it."""

    citation: str
    start: int
    end: int


class Law(NamedTuple):
    principal_statute: str  # the one that a judgment is about, if any
    sections: list[str]  # the provisions that it names, each once and in one spelling


@dataclass(frozen=True)
class Court:
    # Whether a text opens like one of its judgments.
    recognises: Callable[[str], bool]
    # Where a web page of its archive keeps the judgment; None for any other page.
    text_selector: Callable[[bytes], Selector | None]
    # The judgment with its title, its date, and fields such as `petitioner`, `bench` and its own `citations`.
    read: Callable[[Document], Document]
    find_citations: Callable[[str], Iterator[CitationMention]]
    # The citation that a query is, however it is typed; else "".
    typed_citation: Callable[[str], str]
    # The year of a citation, if its series reports this court alone.
    year_reported: Callable[[str], int | None]
    find_law: Callable[[str], Law]
