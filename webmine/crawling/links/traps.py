"""Sites that have no end: repeating paths, calendars, and pages that only count upwards."""

import re
from collections import Counter
from typing import NamedTuple
from urllib.parse import urlsplit

from webmine.library.prepare import digest_of

_MAX_SEGMENTS = 20
_MAX_SEGMENT_REPEATS = 3
_MAX_PARAMETERS = 12
# Links in a row from one page to its like, by what makes them alike.
_MAX_DATED_STREAK = 60
_MAX_COUNTING_STREAK = 200
_MAX_IDENTICAL_STREAK = 5
# Dated addresses of one shape whose pages say the same but for the date.
_MAX_EMPTY_CALENDAR_PAGES = 24
_MAX_REMEMBERED = 50_000

_DATED = re.compile(
    r"(?<!\d)(?:1[89]|2\d)\d\d[-/_.](?:0?[1-9]|1[0-2])(?!\d)|[?&](?:year|month|week|day|date)=|\bcal(?:endar)?\b",
    re.I,
)
_MONTHS = "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
_DATE_WORDS = re.compile(
    rf"-?\d+|\b(?:{_MONTHS}|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b",
    re.I,
)
_COMPARED_CHARACTERS = 5000


class Trail(NamedTuple):
    """What a link remembers of the pages that led to it."""

    wording: str  # a digest of the parent's text without its numbers and dates
    digest: str  # of the parent's text
    dated: int = 0
    counting: int = 0
    identical: int = 0


def has_endless_path(url: str) -> bool:
    parts = urlsplit(url)
    segments = parts.path.removesuffix("/").split("/")[1:]
    words = Counter(segment for segment in segments if not segment.isdigit())
    return (
        len(segments) > _MAX_SEGMENTS
        or max(words.values(), default=0) > _MAX_SEGMENT_REPEATS
        or parts.query.count("&") >= _MAX_PARAMETERS
    )


def shape_of(url: str) -> str:
    return _DATE_WORDS.sub("0", url)


class TrapWatch:
    def __init__(self) -> None:
        self._calendar_pages: Counter[tuple[str, str]] = Counter()
        self._calendars: set[str] = set()

    def observe(self, url: str, text: str, before: Trail | None) -> Trail:
        """The trail for this page's links to its like. `before` is the one that led here."""
        wording = digest_of(_DATE_WORDS.sub("", text[:_COMPARED_CHARACTERS]))
        digest = digest_of(text)
        is_dated = bool(_DATED.search(url))
        if is_dated:
            self._count_calendar_page(shape_of(url), wording)
        if before is None:
            return Trail(wording, digest)
        return Trail(
            wording,
            digest,
            before.dated + 1 if is_dated else 0,
            before.counting + 1 if wording == before.wording else 0,
            before.identical + 1 if digest == before.digest else 0,
        )

    def is_trap(self, url: str, trail: Trail | None) -> bool:
        """`trail` is given when the link has the shape of the page that it is on."""
        if has_endless_path(url) or (self._calendars and shape_of(url) in self._calendars):
            return True
        return trail is not None and (
            trail.dated >= _MAX_DATED_STREAK
            or trail.counting >= _MAX_COUNTING_STREAK
            or trail.identical >= _MAX_IDENTICAL_STREAK
        )

    def _count_calendar_page(self, shape: str, wording: str) -> None:
        if len(self._calendar_pages) > _MAX_REMEMBERED:
            self._calendar_pages.clear()
        self._calendar_pages[shape, wording] += 1
        if self._calendar_pages[shape, wording] >= _MAX_EMPTY_CALENDAR_PAGES:
            self._calendars.add(shape)
