"""The outline of a text: where its headings, PDF pages and lists of links begin."""

import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

CUE_CHARACTERS = 40
_NEARBY = 2000  # characters
_MOST_FAR_SEARCHES = 300  # each may read the whole text
_FENCE_OR_HEADING = re.compile(r"^(?:```|~~~)|^(#{1,6}) +\S.{0,200}$(?=\n\n)", re.MULTILINE)


class Kind(StrEnum):
    HEADING = "heading"
    PAGE = "page"
    LINKS = "links"


class Landmark(NamedTuple):
    """A place in a text. Its cue finds it again after the text has been edited."""

    kind: str
    start: int
    cue: str  # the text that stands there; for a heading, all of it
    length: int = 0  # of a stretch of links, in characters
    level: int = 0  # of a heading, from 1
    anchor: str = ""  # what follows "#" in its address


def page_landmarks(text: str, starts: Iterable[tuple[int, int]]) -> list[Landmark]:
    """The outline of a PDF, from each page's number (from 1) and the place in the text where it begins."""
    return [
        Landmark(Kind.PAGE, start, text[start : start + CUE_CHARACTERS], anchor=f"page={number}")
        for number, start in starts
    ]


def markdown_landmarks(text: str) -> list[Landmark]:
    """The headings of a text that has no outline but is written in Markdown."""
    landmarks, in_code = [], False
    for found in _FENCE_OR_HEADING.finditer(text):
        if not found[1]:
            in_code = not in_code
        elif not in_code:
            landmarks.append(Landmark(Kind.HEADING, found.start(), found[0], level=len(found[1])))
    return landmarks


def locate(text: str, outline: Iterable[Landmark]) -> Iterator[Landmark]:
    """The landmarks that the text still has, in order, each with its true start."""
    earliest = drift = far_searches = 0
    # The words of a heading may also stand in a sentence, so a cue must begin a line if there are lines.
    lined = "\n" + text.replace("\t", "\n") if "\n" in text else ""
    for landmark in sorted(outline, key=lambda each: each.start):
        searched, cue = text, landmark.cue
        if lined and landmark.kind != Kind.PAGE:
            searched, cue = lined, "\n" + cue.replace("\t", "\n")
        expected = max(earliest, landmark.start + drift)
        start = _nearest(searched, cue, expected, max(earliest, expected - _NEARBY), expected + _NEARBY)
        if start is None and far_searches < _MOST_FAR_SEARCHES:
            far_searches += 1
            start = _nearest(searched, cue, expected, earliest, len(text))
        if start is not None:
            earliest, drift = start, start - landmark.start
            yield landmark._replace(start=start)


def _nearest(text: str, cue: str, expected: int, first: int, last: int) -> int | None:
    places = text.find(cue, expected, last + len(cue)), text.rfind(cue, first, expected + len(cue))
    return min((place for place in places if place >= 0), key=lambda at: abs(at - expected), default=None)
