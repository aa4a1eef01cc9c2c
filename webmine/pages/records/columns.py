"""Align the fields of a region's records into columns.

A field's column is its path of tags and classes from the start of its record, so a record that lacks a
field leaves a gap and shifts nothing.
"""

import re
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from webmine.pages.markup.dom import CELL, GLUED, HEADINGS, LINE, Dom
from webmine.pages.records.column_names import IMAGE, LINK, TEXT, FieldColumn, is_link_text, name_columns
from webmine.pages.records.regions import class_stem
from webmine.urls import resolve

MAX_COLUMNS = 100
_MAX_SPLIT = 8  # more like values than this in one record are a list, and share a column
_STEADY = 0.7  # the share of records that must agree on that number
_RAREST = {TEXT: 0.02, LINK: 0.15, IMAGE: 0.15}  # the share of records that a column must fill
_EMPHASIS = frozenset({"b", "strong", "i", "em", "u", "mark", "sub", "sup", "code", "abbr", "wbr"})
_WHOLE = HEADINGS | {"time", "dt", "dd"}
_HIGHLIGHT = re.compile(r"highl|hilit|match|keyword|term|\bhl\b|\bhit\b", re.I)
_HAS_WORD = re.compile(r"[^\s|·•,;:()\[\]/–—-]")


class RecordRange(NamedTuple):
    """A record's ranges of the page's elements and texts."""

    start: int
    end: int
    text_start: int
    text_end: int


@dataclass(slots=True)
class _Slot:
    """What the records hold at one path: for each record's number, its values there."""

    kind: str
    element: int  # an example
    start: int  # the start of that example's record
    values: dict[int, list[str]] = field(default_factory=dict)


def align_fields(dom: Dom, runs: list[RecordRange], base_url: str = "") -> list[dict[str, str]]:
    """The fields of each record, all under the same names; a gap is an empty string."""
    reader = _FieldReader(dom)
    for number, run in enumerate(runs):
        reader.read(number, run)
    columns = [column for slot in reader.slots() for column in _split(slot)]
    columns = [column for column in columns if _is_worth_keeping(dom, column, len(runs))]
    fullest = set(map(id, sorted(columns, key=lambda column: -len(column.values))[:MAX_COLUMNS]))
    columns = _without_copies(dom, [column for column in columns if id(column) in fullest])
    for column in columns:
        if column.kind != TEXT and base_url:
            column.values = _absolute(base_url, column.values)
    named = name_columns(dom, columns)
    return [{name: values.get(number, "") for name, values in named.items()} for number in range(len(runs))]


def _absolute(base_url: str, hrefs: dict[int, str]) -> dict[int, str]:
    """Joining is slow, so the usual path from the root is put behind the site's origin directly."""
    origin = (resolve(base_url, "/") or "").removesuffix("/")
    joined = dict(hrefs)
    for number, href in hrefs.items():
        if href.startswith("/") and "//" not in href and "/." not in href:
            joined[number] = origin + href
        elif not href.startswith(("http://", "https://")):
            joined[number] = resolve(base_url, href) or href
    return joined


class _FieldReader:
    def __init__(self, dom: Dom) -> None:
        self.dom = dom
        self.stem_of = cache(class_stem)
        self.parent, self.end, self.owner = dom.parent.tolist(), dom.end.tolist(), dom.owner.tolist()
        self.text_start, self.text_end = dom.text_start.tolist(), dom.text_end.tolist()
        self.breaks, self.gaps = dom.breaks.tolist(), dom.gaps.tolist()
        self.owners = set(self.owner)
        self.addressed = dom.find("a", "img")
        self.paths: dict[tuple[int, str, str, int], int] = {}
        self.found: dict[tuple[str, int], _Slot] = {}
        self.order: dict[tuple[str, int], tuple[float, ...]] = {}

    def slots(self) -> list[_Slot]:
        """In the order in which the records show them."""
        return [self.found[key] for key in sorted(self.found, key=self.order.__getitem__)]

    def read(self, number: int, run: RecordRange) -> None:
        path, holder = self._paths(run)
        found = [*self._texts(run, holder), *self._addresses(run)]
        place: tuple[float, ...] = (0, 0)
        for _, kind, element, value in sorted(found, key=lambda each: each[0]):
            key = (kind, path[element])
            if key not in self.found:
                self.found[key] = _Slot(kind, element, run.start)
                # A field that earlier records lacked goes just after the one before it.
                self.order[key] = (place[0], len(self.found)) if number else (len(self.found), 0)
            place = self.order[key]
            self.found[key].values.setdefault(number, []).append(value)

    def _paths(self, run: RecordRange) -> tuple[dict[int, int], dict[int, int]]:
        """For each element its path's number, and the element whose field its own text belongs to."""
        dom, outside = self.dom, self.parent[run.start]
        path, holder, whole = {outside: -1}, {outside: outside}, set()
        seen: dict[tuple[int, str], int] = {}
        for element in range(run.start, run.end):
            parent, tag = self.parent[element], dom.tags[element]
            by_position = parent == outside or self.breaks[element] == CELL
            stem = "" if by_position else self.stem_of(dom.classes[element])
            position = 0
            if by_position or (not stem and self.breaks[element] > LINE and tag not in ("li", "p")):
                position = seen[parent, tag] = seen.get((parent, tag), 0) + 1
            path[element] = self.paths.setdefault((path[parent], tag, stem, position), len(self.paths))
            is_part = parent in whole or (parent in self.owners and self._is_running_text(element, parent))
            holder[element] = holder[parent] if is_part else element
            if is_part or tag in _WHOLE or self._is_simple_cell(element):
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
        if self.breaks[element] != CELL:
            return False
        row = self.parent[element]
        is_alone = element == row + 1 and self.end[element] == self.end[row]
        first, last = self.text_start[element], self.text_end[element]
        return not is_alone and last - first < 12 and max(self.gaps[first + 1 : last], default=GLUED) < LINE

    def _texts(self, run: RecordRange, holder: dict[int, int]) -> list[tuple[float, str, int, str]]:
        holders = [holder[owner] for owner in self.owner[run.text_start : run.text_end]]
        found, first = [], run.text_start
        for after, (element, following) in enumerate(
            zip(holders, [*holders[1:], -1], strict=True), first + 1
        ):
            if following != element or self.gaps[after] >= LINE:
                value = " ".join(self.dom.text_between(first, after).split())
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
                found.append((self.text_end[element] - 0.5, kind, element, written))
        return found


def _split(slot: _Slot) -> list[FieldColumn]:
    """Like values in a steady number are separate fields. In a varying number they are one list."""
    counts = Counter(map(len, slot.values.values()))
    usual, records = counts.most_common(1)[0]
    if max(counts) <= 2:
        width = max(counts)
    else:
        width = usual if records >= _STEADY * len(slot.values) and usual <= _MAX_SPLIT else 1
    columns = [FieldColumn(slot.kind, slot.element, slot.start, {}) for _ in range(width)]
    for number, values in slot.values.items():
        if len(values) > width and slot.kind == TEXT:
            values[width - 1 :] = ["; ".join(value.rstrip(",;") for value in values[width - 1 :])]
        for column, value in zip(columns, values, strict=False):
            column.values[number] = value
    return columns


def _is_table_column(dom: Dom, column: FieldColumn) -> bool:
    return dom.breaks[column.element] == CELL and dom.parent[column.element] == column.start


def _is_worth_keeping(dom: Dom, column: FieldColumn, records: int) -> bool:
    if _is_table_column(dom, column):
        return True
    if len(column.values) > 2 and len(set(column.values.values())) == 1:
        is_control = "button" in (dom.tags[column.element], dom.tags[dom.parent[column.element]])
        is_filler = next(iter(column.values.values())).lower() in ("by", "on", "in", "at", "from")
        if column.kind != TEXT or is_control or is_filler or is_link_text(dom, column):
            return False  # an icon, or "Add to basket"
    return len(column.values) >= _RAREST[column.kind] * records


def _without_copies(dom: Dom, columns: list[FieldColumn]) -> list[FieldColumn]:
    """A card's picture and title usually lead to the same page, and its text may be there twice."""
    kept: list[FieldColumn] = []
    for column in columns:
        is_copy = any(column.values.items() <= other.values.items() for other in kept)
        if not is_copy or _is_table_column(dom, column) or (column.kind == TEXT and len(column.values) < 3):
            kept.append(column)
    return kept
