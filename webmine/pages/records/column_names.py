"""Give the columns of a listing names that a person would choose."""

import re
from collections.abc import Collection, Container
from functools import lru_cache
from typing import NamedTuple

from webmine.pages.markup.dom import CELL, Dom
from webmine.pages.markup.tables import is_heading_row

TEXT, LINK, IMAGE = "text", "link", "image"

LONGEST_NAME = 60
_HEADING_ROWS = 3  # how many of a table's first rows may hold its headings
_CLASS_WORDS = re.compile(r"[A-Z]?[a-z]+")
TELLING = re.compile(
    r"title|name|price|author|date|time|desc|summary|snippet|excerpt|rating|review|categor|brand|location"
    r"|address|phone|company|salary|stock|availab|tag|year|score|comment|url|sku"
)
_RECORD_WORD = re.compile(r"^(?:card|item|product|entry|post|results?|search|media|list|listing) | item$")
_STYLING = re.compile(
    r"\b(?:col|row|flex|grid|font|btn|clear\w*|pull|float|left|right|center|bold|small|large|muted|hidden|odd"
    r"|even|first|last|active|wrap\w*|container|inner|outer|block|inline|body|css|js|sc|is|has|bg|[a-z]{1,2})\b"
    r"|^text ."
)
_NAME_OF_TAG = {"time": "date", "address": "address", "cite": "source", "blockquote": "quote"}
_NAME_OF_TAG |= {f"h{level}": "title" for level in range(1, 7)}
_SIGN = r"(?:[A-Z]{0,3}[$€£¥₹₽₩₺]|Rs\.?|kr\.?|zł|Kč|CHF|EUR|USD|GBP|INR)"
_AMOUNT = r"\d[\d.,'’]*(?: \d{3}[\d.,]*)*[-–]?"
LOOKS = {
    "price": re.compile(rf"{_SIGN} ?{_AMOUNT}|{_AMOUNT} ?{_SIGN}"),
    "date": re.compile(r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}|(?:\d\d? \w{3,9}|\w{3,9} \d\d?),? \d{4}"),
    "number": re.compile(r"[-+]?[\d.,]+"),
    "email": re.compile(r"[\w.+'-]+@[\w-]+\.[\w.-]+"),
}


class Place(NamedTuple):
    """Where a record holds a value, and what the markup says of it there."""

    key: str
    kind: str = TEXT  # or LINK or IMAGE
    heading: str = ""  # of its column of a table, or its label
    name: str = ""  # by its class or tag
    is_cell: bool = False
    is_link_text: bool = False
    is_control: bool = False
    is_label: bool = False
    is_struck: bool = False


def look_of(value: str) -> str:
    return next((look for look, pattern in LOOKS.items() if pattern.fullmatch(value)), "")


def name_for(place: Place, values: Collection[str], taken: Container[str]) -> str:
    name = place.heading or place.name
    if place.kind == IMAGE:
        return IMAGE
    if place.kind == LINK:
        return f"{name.removesuffix(LINK).strip()} {LINK}".strip() if LINK in taken else LINK
    looks = (look for look, pattern in LOOKS.items() if all(map(pattern.fullmatch, values)))
    name = name or next(looks, "title" if place.is_link_text and "title" not in taken else TEXT)
    return f"old {name}" if place.is_struck and not re.search(r"\b(?:old|was)\b", name) else name


def marked_name(dom: Dom, element: int, start: int) -> str:
    """From the nearest element that says what it holds, within the record that has this start."""
    vague = ""
    for level in range(3):
        if element <= start and level:
            break
        if element >= start and (own := _own_name(dom, element)):
            return own
        vague = vague or _plain_class(dom.classes[element] if element > start else "")
        element = int(dom.parent[element])
    return vague


def _own_name(dom: Dom, element: int) -> str:
    if itemprop := (dom.attributes[element].get("itemprop") or "").strip():
        return itemprop[:LONGEST_NAME]
    return _telling_class(dom.classes[element]) or _NAME_OF_TAG.get(dom.tags[element], "")


@lru_cache(maxsize=1024)
def _telling_class(classes: str) -> str:
    telling = filter(TELLING.search, map(_readable, classes.split()))
    return next((name for name in telling if not _STYLING.search(name)), "")


@lru_cache(maxsize=1024)
def _plain_class(classes: str) -> str:
    names = classes.split()
    if not 0 < len(names) < 3 or any(map(str.isdigit, names[0])):
        return ""
    return "" if _STYLING.search(name := _readable(names[0])) else name


def _readable(name: str) -> str:
    """Turn "card__unitPrice--big" into "unit price"."""
    parts = [part for part in name.partition("--")[0].split("__") if not any(map(str.isdigit, part))]
    words = " ".join(_CLASS_WORDS.findall(parts[-1] if parts else "")[-2:]).lower()
    return _RECORD_WORD.sub("", words)[:LONGEST_NAME]


def table_headings(dom: Dom, row: int) -> list[str]:
    """The heading above each of a row's columns, if its table has any."""
    rows = [spread_cells(dom, above) for above in _heading_rows(dom, row)] if dom.tags[row] == "tr" else []
    width = max(map(len, rows), default=0)
    texts = [[" ".join(dom.text_of(cell).split()) for cell in cells] for cells in rows if len(cells) == width]
    return [next(filter(None, reversed(above)), "")[:LONGEST_NAME] for above in zip(*texts, strict=True)]


def _heading_rows(dom: Dom, row: int) -> list[int]:
    """Of the first rows of the row's table, those before it that are marked or set as headings."""
    table = int(dom.parent[dom.parent[row]])
    rows: list[int] = []
    element = table + 1
    while element < row and len(rows) < _HEADING_ROWS:
        if dom.tags[element] == "tr":
            rows.append(element)
        element = element + 1 if dom.tags[element] in ("thead", "tbody") else int(dom.end[element])
    return [above for above in rows if is_heading_row(dom, above)]


def spread_cells(dom: Dom, row: int) -> list[int]:
    """The row's cells, each as often as the columns that it spans."""
    cells = []
    for cell in dom.children(row):
        if dom.breaks[cell] == CELL:
            span = (dom.attributes[cell].get("colspan") or "").strip()
            cells += [cell] * (max(1, int(span)) if span.isdecimal() and len(span) < 3 else 1)
    return cells
