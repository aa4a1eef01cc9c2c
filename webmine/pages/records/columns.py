"""Align the values of a listing's records into columns, whether they are of one page or of many.

A value's column is its label, or else its path of tags and classes from the start of its record. So a record
that lacks a field leaves a gap and shifts nothing.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from webmine.pages.records.cells import Entry
from webmine.pages.records.column_names import (
    IMAGE,
    LINK,
    LONGEST_NAME,
    LOOKS,
    TEXT,
    Place,
    look_of,
    name_for,
)

MAX_COLUMNS = 100
_MAX_SPLIT = 8  # more like values than this in one record are a list, and share a column
_STEADY = 0.7  # the share of records that must agree on that number
_RAREST_ADDRESS = 0.15  # the share of records that a column of addresses must fill
_USUAL_LABEL, _LABELLING = 0.2, 0.8  # a label's share of the records; such labels' share of a place's values
_FILLED = 0.9
_LABEL_AND_VALUE = re.compile(r"([^\d:]{2,30}?) ?: (.+)")


@dataclass(slots=True)
class Column:
    key: str
    place: Place
    values: dict[int, str]  # by the record's number


def align(entries: Sequence[Entry], names: dict[str, str], rarest: float = 0) -> dict[str, Column]:
    """The columns by name. `rarest` is the share of the records that a column of text must fill.

    `names` has the name that each column's key was given before, or "" if it was left out. It gains the new.
    """
    columns = [column for slot in _slots(entries, names) for column in _split(*slot, names)]
    named: dict[str, Column] = {}
    for column in columns:
        if name := names.setdefault(column.key, ""):
            _merge(named, name, column)
    new = [c for c in columns if not names[c.key] and _is_worth_keeping(c, len(entries), rarest)]
    fullest = sorted(new, key=lambda column: -len(column.values))[: max(MAX_COLUMNS - len(named), 0)]
    kept = {column.key for column in fullest}
    for column in (column for column in new if column.key in kept):
        if name := _name_among(named, column, len(entries)):
            names[column.key] = name
            _merge(named, name, column)
    return named


def _slots(entries: Sequence[Entry], names: dict[str, str]) -> list[tuple[Place, dict[int, list[str]]]]:
    """What the records hold at each place, in the order in which they show it."""
    labels = _labels(entries, names)
    slots: dict[str, tuple[Place, dict[int, list[str]]]] = {}
    order: dict[str, tuple[int, int]] = {}
    for number, entry in enumerate(entries):
        before = 0
        for place, value in _labelled(entry, labels):
            if place.key not in slots:
                slots[place.key] = place, defaultdict(list)
                # A field that earlier records lacked goes just after the one before it.
                order[place.key] = (before, len(slots)) if number else (len(slots), 0)
            before = order[place.key][0]
            slots[place.key][1][number].append(value)
    return [slots[key] for key in sorted(slots, key=order.__getitem__)]


def _label_in(place: Place, value: str) -> tuple[str, str]:
    """A text that may be a label, such as "Price:", and the value that follows in the same text."""
    if not (":" in value or place.is_label) or place.kind != TEXT or place.heading:
        return "", ""
    if (place.is_label or value.endswith(":")) and len(value) <= LONGEST_NAME:
        return value.rstrip(": "), ""
    is_title = place.is_link_text or place.name == "title"
    both = None if is_title or ": " not in value else _LABEL_AND_VALUE.fullmatch(value)
    return (both[1], both[2]) if both else ("", "")


def _labels(entries: Sequence[Entry], names: dict[str, str]) -> set[tuple[str, str]]:
    """Those that many records repeat, and all at a place that holds little else. Each with its place."""
    sizes = Counter(place.key for entry in entries for place in entry.places)
    found: dict[str, Counter[tuple[str, bool]]] = defaultdict(Counter)
    for entry in entries:
        for place, value in zip(entry.places, entry.values, strict=True):
            label, rest = _label_in(place, value)
            if label:
                found[place.key][label, not rest] += 1
    totals = Counter[str]()
    for counts in found.values():
        totals.update({label: count for (label, _), count in counts.items()})
    least = max(2, _USUAL_LABEL * len(entries))
    usual = {label for label in totals if totals[label] >= least or f"label:{label}#0" in names}
    everywhere = {
        label for label in usual if 2 * totals[label] >= len(entries) or f"label:{label}#0" in names
    }
    labels = set()
    for key, counts in found.items():
        share = sum(count for (label, _), count in counts.items() if label in usual) / sizes[key]
        labels |= {
            (key, label)
            for label, is_alone in counts
            if share >= _LABELLING or label in (usual if is_alone else everywhere)
        }
    return labels


def _labelled(entry: Entry, labels: set[tuple[str, str]]) -> Iterator[tuple[Place, str]]:
    waiting = ""
    for place, value in zip(entry.places, entry.values, strict=True):
        label, rest = _label_in(place, value) if labels else ("", "")
        if (place.key, label) in labels:
            waiting, value = label, rest
        if value and waiting and place.kind == TEXT:
            yield _under_label(waiting, place.is_struck), value
            waiting = waiting if place.is_struck else ""
        elif value:
            yield place, value


@cache
def _under_label(label: str, is_struck: bool) -> Place:
    return Place(f"{'old ' * is_struck}label:{label}", heading=label, is_cell=True, is_struck=is_struck)


def _split(place: Place, held: dict[int, list[str]], names: dict[str, str]) -> list[Column]:
    """Like values in a steady number are separate fields. In a varying number they are one list."""
    counts = Counter(map(len, held.values()))
    usual, records = counts.most_common(1)[0]
    width = sum(f"{place.key}#{index}" in names for index in range(_MAX_SPLIT))
    if not width and max(counts) <= 2:
        width = max(counts)
    elif not width:
        width = usual if records >= _STEADY * len(held) and usual <= _MAX_SPLIT else 1
    columns = [Column(f"{place.key}#{index}", place, {}) for index in range(width)]
    full = next((values for values in held.values() if len(values) == width), [])
    for number, values in held.items():
        if len(values) > width and place.kind == TEXT:
            values[width - 1 :] = ["; ".join(value.rstrip(",;") for value in values[width - 1 :])]
        elif len(values) < len(full):
            values = _with_gaps(values, full)
        for column, value in zip(columns, values, strict=False):
            if value:
                column.values[number] = value
    return [column for column in columns if column.values]


def _with_gaps(values: list[str], full: list[str]) -> list[str]:
    """Put too few values where a full record has those that look like them, so that a price stays a price."""
    placed = list(values)
    for index, model in enumerate(full):
        if index < len(placed) < len(full) and look_of(placed[index]) != look_of(model):
            placed.insert(index, "")
    return placed


def _is_worth_keeping(column: Column, records: int, rarest: float) -> bool:
    place, values = column.place, column.values
    if place.is_cell:
        return True
    if len(values) > 2 and len(set(values.values())) == 1:
        is_filler = next(iter(values.values())).lower() in ("by", "on", "in", "at", "from")
        if place.kind != TEXT or place.is_control or is_filler or place.is_link_text:
            return False  # an icon, or "Add to basket"
    return len(values) >= records * (rarest if place.kind == TEXT else _RAREST_ADDRESS)


def _name_among(named: dict[str, Column], column: Column, records: int) -> str:
    """That of the column which it copies or completes, or a new one. Empty for a text that is there twice."""
    place, values = column.place, column.values
    for name, other in named.items():
        is_copy = values.items() <= other.values.items()
        if place.kind == other.place.kind != TEXT and (is_copy or other.values.items() <= values.items()):
            return name  # a card's picture and title usually lead to the same page
        if is_copy and not place.is_cell and len(values) >= 3:
            return ""
    own = name_for(place, values.values(), named)
    apart = [name for name, other in named.items() if other.values.keys().isdisjoint(values)]
    if own in apart:
        return own
    if completed := next((name for name in apart if _is_variant(named[name], column, records)), ""):
        return completed
    return next(
        name for n in range(1, len(named) + 2) if (name := f"{own} {n}" if n > 1 else own) not in named
    )


def _is_variant(one: Column, other: Column, records: int) -> bool:
    """Of two that never meet: whether they are one field in two styles, as `in-stock` and `sold-out` are."""
    places = one.place, other.place
    if one.place.kind != other.place.kind or one.place.is_struck != other.place.is_struck:
        return False
    if any(place.is_cell for place in places) or one.place.heading != other.place.heading:
        return False
    if all(LOOKS["price"].fullmatch(next(iter(column.values.values()))) for column in (other, one)):
        return True
    is_filled = len(one.values) + len(other.values) >= _FILLED * records
    return is_filled and len({place.key.rpartition(".")[0] for place in places}) == 1


def _merge(named: dict[str, Column], name: str, column: Column) -> None:
    values = named.setdefault(name, column).values
    for number, value in column.values.items():
        if values.setdefault(number, value) != value and column.place.kind not in (LINK, IMAGE):
            values[number] += f"; {value}"
