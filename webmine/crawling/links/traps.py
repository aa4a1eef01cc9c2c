"""Sites that have no end: repeating paths, calendars, and pages that count upwards or say nothing new."""

import re
from collections import Counter
from datetime import date
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple
from urllib.parse import urlsplit

import numpy as np

from webmine.store.prepared import digest_of

_MAX_SEGMENTS = 20
_MAX_SEGMENT_REPEATS = 3
_MAX_PARAMETERS = 12
# Links in a row from one page to its like, by what makes them alike.
_MAX_DATED_STREAK = 60
_MAX_COUNTING_STREAK = 200
_ARCHIVE_STEP = 1 / 64  # what a page counts for in a streak if it has new text, or lists new pages
_LEAST_LISTED = 3
_EARLIEST_YEAR = 1900
# Dated addresses of one pattern whose pages say the same but for the date.
_MAX_EMPTY_CALENDAR_PAGES = 24
_MAX_REMEMBERED = 50_000

_DATED = re.compile(
    r"(?<!\d)(?:1[89]|2\d)\d\d[-/_.](?:0?[1-9]|1[0-2])(?!\d)|[?&](?:year|month|week|day|date)=|\bcal(?:endar)?\b",
    re.I,
)
_YEAR = re.compile(r"(?<!\d)(?:1[89]|2\d)\d\d(?!\d)")
_MONTHS = "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
_DATE_WORDS = re.compile(
    rf"-?\d+|\b(?:{_MONTHS}|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b",
    re.I,
)
_COMPARED_CHARACTERS = 5000

FRESH = 0.2  # the measure from which a page counts as having new text
_WORD = re.compile(r"[^\W\d]\w*")  # numbers are left out, since a date or a counter is no news
_READ_CHARACTERS = 20_000
_PLACES = 2**23
_FULLEST = _PLACES // 5
_ECHOES = 6  # new runs that a token or a filter's name in the text accounts for
_PLENTY = 30
_MOSTLY = 0.6


class Trail(NamedTuple):
    """What a link remembers of the pages that led to it."""

    wording: str  # a digest of the parent's text without its numbers and dates
    listed: str  # a digest of the parent's links to other kinds of page
    dated: float = 0
    counting: float = 0


@lru_cache(maxsize=4096)
def has_endless_path(url: str) -> bool:
    parts = urlsplit(url)
    segments = parts.path.removesuffix("/").split("/")[1:]
    words = Counter(segment for segment in segments if not segment.isdigit())
    return (
        len(segments) > _MAX_SEGMENTS
        or max(words.values(), default=0) > _MAX_SEGMENT_REPEATS
        or parts.query.count("&") >= _MAX_PARAMETERS
    )


@lru_cache(maxsize=4096)  # most of a page's links are those of its site's menus
def pattern_of(url: str) -> str:
    """Return the address without its numbers and dates."""
    return _DATE_WORDS.sub("0", url)


def _is_in_the_past(url: str) -> bool:
    year = _YEAR.search(url.split("/", 3)[-1])
    return year is not None and _EARLIEST_YEAR <= int(year[0]) <= date.today().year


class TrapWatch:
    def __init__(self) -> None:
        self._calendar_pages: Counter[tuple[str, str]] = Counter()
        self._calendars: set[str] = set()

    def observe(
        self, url: str, text: str, is_fresh: bool, other_links: list[str], before: Trail | None
    ) -> Trail:
        """Return the trail for this page's links to its like. `before` is the one that led here."""
        wording = digest_of(_DATE_WORDS.sub("", text[:_COMPARED_CHARACTERS]))
        listed = [link for link in other_links if not _DATED.search(link)]
        digest = digest_of(" ".join(listed))
        is_listing = len(listed) >= _LEAST_LISTED and (before is None or digest != before.listed)
        is_dated = bool(_DATED.search(url))
        may_be_archive = is_dated and (is_fresh or is_listing) and _is_in_the_past(url)
        if is_dated and not may_be_archive:
            self._count_calendar_page(pattern_of(url), wording)
        if before is None:
            return Trail(wording, digest)
        return Trail(
            wording,
            digest,
            before.dated + (_ARCHIVE_STEP if may_be_archive else 1) if is_dated else 0,
            before.counting + (_ARCHIVE_STEP if is_listing else 1) if wording == before.wording else 0,
        )

    def is_trap(self, url: str, trail: Trail | None) -> bool:
        """`trail` is given when the link has the pattern of the page that it is on."""
        if has_endless_path(url) or (self._calendars and pattern_of(url) in self._calendars):
            return True
        return trail is not None and (
            trail.dated >= _MAX_DATED_STREAK or trail.counting >= _MAX_COUNTING_STREAK
        )

    def _count_calendar_page(self, pattern: str, wording: str) -> None:
        if len(self._calendar_pages) > _MAX_REMEMBERED:
            self._calendar_pages.clear()
        self._calendar_pages[pattern, wording] += 1
        if self._calendar_pages[pattern, wording] >= _MAX_EMPTY_CALENDAR_PAGES:
            self._calendars.add(pattern)


class Novelty:
    """How much of a page's text its host has not given before.

    It remembers runs of three words in a table of fixed size, which starts again when it is full.
    """

    def __init__(self) -> None:
        self._seen = np.zeros(_PLACES, bool)
        self._marked = 0

    def measure(self, host: str, text: str) -> float:
        """Return 0 for nothing new, and 1 for a few new sentences or more. The text is then known."""
        if len(text) > _READ_CHARACTERS:
            text = f"{text[: _READ_CHARACTERS // 2]} {text[-_READ_CHARACTERS // 2 :]}"
        words = _WORD.findall(text)
        if not words:
            return 0
        words += [""] * (3 - len(words))
        runs = set(map(hash, zip(repeat(host), words, words[1:], words[2:])))
        places = np.fromiter(runs, np.int64, len(runs)) % _PLACES
        new = len(runs) - int(np.count_nonzero(self._seen[places]))
        self._marked += new
        if self._marked > _FULLEST:
            self._seen[:], self._marked = False, new
        self._seen[places] = True
        return 1 if new > _MOSTLY * len(runs) else min(max(new - _ECHOES, 0) / _PLENTY, 1)
