"""What a handout says, whatever its format: units, topics, and each topic's high pages."""

import re
from dataclasses import dataclass
from datetime import date
from urllib.parse import quote

from webmine.errors import InputError
from webmine.features.reading_lists.keywords import unit_title
from webmine.features.reading_lists.results import NOT_SEARCHED, ReadingList, Result, whole_syllabus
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

    @property
    def facts(self) -> str:
        """For example "Ann Roy · example.org · 4 Mar 2021 · 5 minutes"."""
        minutes = counted(self.minutes, "minute") if self.minutes else ""
        authors = (
            "; ".join(self.authors) if len(self.authors) <= _NAMED_AUTHORS else f"{self.authors[0]} et al."
        )
        return " · ".join(filter(None, (authors, self.site, day(self.published), minutes)))


@dataclass(frozen=True)
class HandoutTopic:
    name: str
    readings: list[HandoutReading]
    searched_on: date | None
    why_empty: str = NO_READING  # stands in place of readings


@dataclass(frozen=True)
class Handout:
    title: str
    units: dict[str, list[HandoutTopic]]  # under "" if the syllabus has no units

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
    units: dict[str, list[HandoutTopic]] = {}
    for one in lists:
        units.setdefault(_line(unit_title(one.unit)) or others, []).append(_topic(one))
    return Handout(_line(title or f"Reading list: {collection.name}"), units)


def _topic(one: ReadingList) -> HandoutTopic:
    if not one.searched_at:
        return HandoutTopic(_line(one.keyword), [], None, NOT_SEARCHED)
    readings = [_reading(result, one.keyword) for result in one.tiers["high"]]
    why_empty = (
        _UNFINISHED if any(result.outcome == Outcome.PENDING for result in one.results) else NO_READING
    )
    return HandoutTopic(_line(one.keyword), readings, one.searched_at.date(), why_empty)


def _reading(result: Result, keyword: str) -> HandoutReading:
    title = _line(result.title) or _line(result.url)
    # A pinned page that was not read has only the engine's snippet.
    quoted = result.quotation(keyword) or result.snippet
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
    )


def _line(text: str) -> str:
    """One line that every format can hold; XML refuses the last two characters of Unicode's first plane."""
    return " ".join(re.sub("[\ufffe\uffff]", "", printable(text)).split())
