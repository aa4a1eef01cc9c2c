"""Read what each record holds, and where. The places are plain values, so they compare across pages."""

import re
from bisect import bisect_left
from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from webmine.pages.markup.dom import CELL, GLUED, HEADINGS, LINE, Dom
from webmine.pages.metadata.published import parse_date
from webmine.pages.records.column_names import (
    IMAGE,
    LINK,
    LOOKS,
    TELLING,
    TEXT,
    Place,
    marked_name,
    spread_cells,
    table_headings,
)
from webmine.pages.records.regions import class_stem
from webmine.urls import resolve

ADVERT_CLASS = re.compile(r"(?<![a-z])(?:ads?(?![a-z])|advert|sponsor|promo|banner|anzeige|werbung)", re.I)
_ADVERT_TEXT = re.compile(r"ad|advert\w*|sponsored|promoted|anzeige|werbung|publicité|publicidad", re.I)
_EMPHASIS = frozenset({"b", "strong", "i", "em", "u", "mark", "sub", "sup", "code", "abbr", "wbr"})
_WHOLE = HEADINGS | {"time", "dt", "dd"}
_LINES = ("li", "p")
_HIGHLIGHT = re.compile(r"highl|hilit|match|keyword|term|\bhl\b|\bhit\b", re.I)
_HAS_WORD = re.compile(r"[^\s|·•,;:()\[\]/–—-]")
_STRUCK_TAGS = frozenset({"del", "s", "strike"})
_STRUCK_CLASS = re.compile(r"(?<![a-z])(?:old|was|rrp)(?![a-z])|(?:old|was)price|strike|struck|line-through")
_STRUCK = "~"  # ends a step of a path
_LONGEST_PRICE = 20


class RecordRange(NamedTuple):
    """A record's ranges of the page's elements and texts."""

    start: int
    end: int
    text_start: int
    text_end: int


class Entry(NamedTuple):
    """A record's values, in the order in which it shows them."""

    places: tuple[Place, ...]
    values: tuple[Any, ...]
    texts: range = range(0)
    is_set_apart: bool = False  # it is marked as an advertisement, or is one cell across a table


def read_entries(dom: Dom, runs: list[RecordRange], base_url: str = "") -> list[Entry]:
    """Addresses are joined to `base_url`."""
    return list(map(_Reader(dom, base_url).read, runs))


class _Reader:
    def __init__(self, dom: Dom, base_url: str) -> None:
        self.dom, self.base_url = dom, base_url
        self.origin = (resolve(base_url, "/") or "").removesuffix("/")
        self.parent, self.end, self.owner = dom.parent.tolist(), dom.end.tolist(), dom.owner.tolist()
        self.text_start, self.text_end = dom.text_start.tolist(), dom.text_end.tolist()
        self.breaks, self.gaps = dom.breaks.tolist(), dom.gaps.tolist()
        is_short = dom.text_lengths() <= _LONGEST_PRICE
        self.may_be_prices = set(np.flatnonzero(is_short & (dom.text_end - dom.text_start > 1)).tolist())
        self.owners = set(self.owner)
        self.addressed = dom.find("a", "img")
        self.places: dict[tuple[str, str], Place] = {}
        self.headings: dict[int, list[str]] = {}  # by the rows' parent

    def read(self, run: RecordRange) -> Entry:
        dom, headed = self.dom, self._headed_cells(run.start)
        path, holder = self._paths(run, headed)
        found = sorted([*self._texts(run, holder), *self._addresses(run)], key=itemgetter(0))
        places, values = [], tuple(map(itemgetter(3), found))
        for _, kind, element, _ in found:
            if (key := (kind, path[element])) not in self.places:
                self.places[key] = self._place(*key, element, run, headed)
            places.append(self.places[key])
        is_one_cell = dom.tags[run.start] == "tr" and self.end[run.start + 1] == self.end[run.start]
        is_set_apart = (
            ADVERT_CLASS.search(dom.classes[run.start])
            or any(map(_ADVERT_TEXT.fullmatch, values))
            or (is_one_cell and "colspan" in dom.attributes[run.start + 1])
        )
        return Entry(tuple(places), values, range(run.text_start, run.text_end), bool(is_set_apart))

    def _headed_cells(self, row: int) -> dict[int, str]:
        if self.dom.tags[row] != "tr":
            return {}
        if self.parent[row] not in self.headings:
            self.headings[self.parent[row]] = table_headings(self.dom, row)
        headings, cells = self.headings[self.parent[row]], spread_cells(self.dom, row)
        return dict(zip(cells[::-1], headings[::-1], strict=True)) if len(cells) == len(headings) else {}

    def _place(self, kind: str, path: str, element: int, run: RecordRange, headed: dict[int, str]) -> Place:
        dom, parent = self.dom, self.parent[element]
        heading = next((text for cell, text in headed.items() if cell <= element < self.end[cell]), "")
        return Place(
            key=f"{kind}:{path}",
            kind=kind,
            heading=heading if kind != IMAGE else "",
            name=marked_name(dom, element, run.start),
            is_cell=self.breaks[element] == CELL and parent == run.start,
            is_link_text=all(dom.in_link.data[self.text_start[element] : self.text_end[element]]),
            is_control="button" in (dom.tags[element], dom.tags[parent]),
            is_label=dom.tags[element] in ("dt", "th", "label") and element != run.start,
            is_struck=kind == TEXT and f"{_STRUCK}/" in path,
        )

    def _paths(self, run: RecordRange, headed: dict[int, str]) -> tuple[dict[int, str], dict[int, int]]:
        """For each element its path, and the element whose field its own text belongs to."""
        dom, outside = self.dom, self.parent[run.start]
        path, holder, whole = {outside: ""}, {outside: outside}, set()
        seen: dict[tuple[int, str], int] = {}
        headings = list(headed.values())
        for element in range(run.start, run.end):
            parent, tag, breaks = self.parent[element], dom.tags[element], self.breaks[element]
            by_position = element == run.start or breaks == CELL
            stem = "" if by_position else _stem(tag, dom.classes[element])
            if by_position or (not stem and (parent == outside or (breaks > LINE and tag not in _LINES))):
                seen[parent, tag] = seen.get((parent, tag), 0) + 1
                is_named = headed.get(element) and headings.count(headed[element]) == 1
                stem = headed[element] if is_named else str(seen[parent, tag])
            path[element] = f"{path[parent]}{tag}.{stem}/"
            is_part = parent in whole or (parent in self.owners and self._is_running_text(element, parent))
            is_part = is_part and not stem.endswith(_STRUCK)
            holder[element] = holder[parent] if is_part else element
            is_whole = is_part or tag in _WHOLE or (breaks == CELL and self._is_simple_cell(element))
            if is_whole or (element in self.may_be_prices and self._is_price(element)):
                whole.add(element)
        return path, holder

    def _is_running_text(self, element: int, parent: int) -> bool:
        """Whether an inline element only marks some words of its parent's text."""
        dom = self.dom
        if self.breaks[element] != GLUED or "itemprop" in dom.attributes[element]:
            return False
        if classes := dom.classes[element]:
            return _HIGHLIGHT.search(classes) is not None
        before, after = self.text_start[element] - 1, self.text_end[element]
        if after - before == 1 or dom.texts[after - 1].endswith(":"):
            return False
        if dom.tags[element] in _EMPHASIS:
            return True
        is_amid = (
            before >= 0 and after < len(self.owner) and self.owner[before] == self.owner[after] == parent
        )
        return is_amid and max(self.gaps[before + 1], self.gaps[after]) < LINE and len(dom.texts[before]) > 12

    def _is_simple_cell(self, element: int) -> bool:
        """One of several cells in a row, with one line of text."""
        row = self.parent[element]
        is_alone = element == row + 1 and self.end[element] == self.end[row]
        first, last = self.text_start[element], self.text_end[element]
        return not is_alone and last - first < 12 and max(self.gaps[first + 1 : last], default=GLUED) < LINE

    def _is_price(self, element: int) -> bool:
        """One whose sign or cents have an element of their own."""
        first, last = self.text_start[element], self.text_end[element]
        if re.search(r"\d\|\d", "|".join(self.dom.texts[first:last])):  # two numbers
            return False
        is_wrapper = (self.text_start[element + 1], self.text_end[element + 1]) == (first, last)
        return not is_wrapper and bool(LOOKS["price"].fullmatch(self.dom.text_between(first, last)))

    def _texts(self, run: RecordRange, holder: dict[int, int]) -> list[tuple[float, str, int, str]]:
        holders = [holder[owner] for owner in self.owner[run.text_start : run.text_end]]
        found, first = [], run.text_start
        for after, (element, following) in enumerate(
            zip(holders, [*holders[1:], -1], strict=True), first + 1
        ):
            if following != element or self.gaps[after] >= LINE:
                value = " ".join(self.dom.text_between(first, after).split())
                if value[1:2] == " " and value[0] in "–—-|·•":  # which parts it from the field before
                    value = value[2:]
                if self.dom.tags[element] == "time" and not parse_date(value):  # such as "yesterday"
                    stated = self.dom.attributes[element].get("datetime") or ""
                    value = stated if parse_date(stated) else value
                if _HAS_WORD.search(value):
                    found.append((float(first), TEXT, element, value))
                first = after
        return found

    def _addresses(self, run: RecordRange) -> list[tuple[float, str, int, str]]:
        found = []
        for element in self.addressed[
            bisect_left(self.addressed, run.start) : bisect_left(self.addressed, run.end)
        ]:
            attributes = self.dom.attributes[element]
            if self.dom.tags[element] == "a":
                kind, written = LINK, attributes.get("href")
            else:
                kind, written = IMAGE, attributes.get("data-src") or attributes.get("src")
            written = (written or "").strip()
            if written and not written[:11].lower().startswith(("#", "javascript:", "data:")):
                found.append((self.text_end[element] - 0.5, kind, element, self._absolute(written)))
        return found

    def _absolute(self, href: str) -> str:
        """Joining is slow, so the usual path from the root is put behind the site's origin directly."""
        if not self.base_url or href.startswith(("http://", "https://")):
            return href
        if href.startswith("/") and "//" not in href and "/." not in href:
            return self.origin + href
        return resolve(self.base_url, href) or href


@lru_cache(maxsize=4096)
def _stem(tag: str, classes: str) -> str:
    is_struck = tag in _STRUCK_TAGS or _STRUCK_CLASS.search(classes.lower())
    telling = (name for name in classes.split() if TELLING.search(name))
    return class_stem(next(telling, classes)) + (_STRUCK if is_struck else "")
