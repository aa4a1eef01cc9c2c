"""What a handout says, whatever its format: units, topics, and each topic's high pages."""

import re
from dataclasses import dataclass, field
from datetime import date
from urllib.parse import quote

from more_itertools import map_reduce

from webmine.errors import InputError
from webmine.features.reading_lists.keywords import unit_title
from webmine.features.reading_lists.results import (
    NOT_SEARCHED,
    ReadingList,
    Result,
    reading_time,
    whole_syllabus,
)
from webmine.outcomes import Outcome
from webmine.pages.metadata.names import entries_of
from webmine.store.database import Collection
from webmine.store.prepared import site_of
from webmine.text.messages.terminal import printable
from webmine.text.messages.wording import counted, day

NO_READING = "No good page was found for this topic."
_NAMED_AUTHORS = 3
_UNFINISHED = "The search for this topic has not finished."


@dataclass(frozen=True)
class HandoutReading:
    title: str
    section: str  # the heading of the part to read, or "" for the whole page
    link: str  # "" for a page without an address that opens, such as a row of an imported table
    site: str
    published: date | None
    minutes: int | None
    quotation: str
    authors: tuple[str, ...] = ()
    book: str = ""  # the manual or file that the page belongs to
    is_book: bool = False  # itself, as the teacher typed it in

    @property
    def part(self) -> str:
        """What follows the title."""
        return self.section and (f", {self.section}" if self.is_book else f", section “{self.section}”")

    @property
    def facts(self) -> str:
        """For example "Ann Roy · example.org · 4 Mar 2021 · 5 minutes"."""
        minutes = counted(self.minutes, "minute") if self.minutes else ""
        authors = (
            "; ".join(self.authors) if len(self.authors) <= _NAMED_AUTHORS else f"{self.authors[0]} et al."
        )
        return " · ".join(filter(None, (authors, self.book, self.site, day(self.published), minutes)))


@dataclass(frozen=True)
class HandoutTopic:
    name: str
    readings: list[HandoutReading]
    searched_on: date | None
    why_empty: str = NO_READING  # stands in place of readings
    note: tuple[str, ...] = ()  # its paragraphs


@dataclass(frozen=True)
class Handout:
    title: str
    units: dict[str, list[HandoutTopic]]  # under "" if the syllabus has no units
    times: dict[str, str] = field(default_factory=dict)  # by unit, as in "25 minutes of reading"

    @property
    def topics(self) -> list[HandoutTopic]:
        return [topic for topics in self.units.values() for topic in topics]

    @property
    def lacking(self) -> list[str]:
        """The topics whose finished search found no good page."""
        return [one.name for one in self.topics if not one.readings and one.why_empty == NO_READING]

    @property
    def summary(self) -> str:
        """For example "7 readings for 4 topics"."""
        readings = sum(len(topic.readings) for topic in self.topics)
        return f"{counted(readings, 'reading')} for {counted(len(self.topics), 'topic')}"


def gather_handout(collection: Collection, title: str | None = None) -> Handout:
    """Raises InputError if the collection has no reading list."""
    with collection.read() as connection:
        lists = whole_syllabus(connection, collection.name)
    if not any(one.searched_at for one in lists):
        raise InputError(
            f"No keyword has been searched in {collection.name!r}, so there is nothing to hand out."
        )
    others = "Other topics" if any(one.unit for one in lists) else ""
    by_unit = map_reduce(lists, lambda one: _line(unit_title(one.unit)) or others)
    return Handout(
        _line(title or f"Reading list: {collection.name}"),
        {unit: list(map(_topic, own)) for unit, own in by_unit.items()},
        {unit: reading_time(own) for unit, own in by_unit.items()},
    )


def _topic(one: ReadingList) -> HandoutTopic:
    if not one.searched_at:
        return HandoutTopic(_line(one.keyword), [], None, NOT_SEARCHED)
    readings = [_reading(result, one.names) for result in one.tiers["high"]]
    why_empty = (
        _UNFINISHED if any(result.outcome == Outcome.PENDING for result in one.results) else NO_READING
    )
    note = tuple(filter(None, map(_line, one.note.splitlines())))
    return HandoutTopic(_line(one.keyword), readings, one.searched_at.date(), why_empty, note)


def _reading(result: Result, names: list[str]) -> HandoutReading:
    title = _line(result.title) or _line(result.url)
    # A pinned page that was not read has only the engine's snippet.
    quoted = result.quotation(*names) or result.snippet
    section = _line(result.section)
    return HandoutReading(
        title,
        "" if section.casefold() in title.casefold() else section,
        quote(result.link or "", safe="%/:?#[]@!$&'()*+,;=~", errors="replace"),
        _line(site_of(result.url)),
        result.published,
        result.minutes,
        _line(quoted),
        tuple(map(_line, entries_of("author", result.author))),
        _line(result.book),
        bool(result.book_number),
    )


def _line(text: str) -> str:
    """One line that every format can hold; XML refuses the last two characters of Unicode's first plane."""
    return " ".join(re.sub("[\ufffe\uffff]", "", printable(text)).split())
