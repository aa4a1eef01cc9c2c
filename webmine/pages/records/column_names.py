"""Give the columns of a listing names that a person would choose."""

import re
from collections import Counter
from dataclasses import dataclass

from webmine.pages.markup.dom import CELL, Dom
from webmine.pages.markup.tables import is_heading_row

TEXT, LINK, IMAGE = "text", "link", "image"

_LONGEST_NAME = 60
_HEADING_ROWS = 3  # how many of a table's first rows may hold its headings
_CLASS_WORDS = re.compile(r"[A-Z]?[a-z]+")
_TELLING = re.compile(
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
_NAME_OF_VALUES = {
    "price": re.compile(r"[A-Z]{0,3}[$€£¥₹] ?[\d.,]+|[\d.,]+ ?[$€£¥₹]"),
    "date": re.compile(r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}|(?:\d\d? \w{3,9}|\w{3,9} \d\d?),? \d{4}"),
    "number": re.compile(r"[-+]?[\d.,]+"),
}


@dataclass(slots=True)
class FieldColumn:
    kind: str  # TEXT, LINK or IMAGE
    element: int  # an example of where its values come from
    start: int  # the start of that example's record
    values: dict[int, str]  # by the record's number


def name_columns(dom: Dom, columns: list[FieldColumn]) -> dict[str, dict[int, str]]:
    """Columns of one name that never meet in a record are merged; the others are numbered."""
    named: dict[str, dict[int, str]] = {}
    uses: Counter[str] = Counter()
    label = ""
    for column, following in zip(columns, [*columns[1:], None], strict=False):
        heading = _table_heading(dom, column) if column.kind != IMAGE else ""
        if not heading and following and following.kind == TEXT and (found := _label(dom, column)):
            label = found
            continue
        stated = label or heading
        label = ""
        name = _name(dom, column, stated, named)
        if name in named and named[name].keys().isdisjoint(column.values):
            named[name] |= column.values
            continue
        numbered = name
        while numbered in named:
            uses[name] += 1
            numbered = f"{name} {uses[name] + 1}"
        named[numbered] = column.values
    return named


def _name(dom: Dom, column: FieldColumn, stated: str, named: dict[str, dict[int, str]]) -> str:
    if column.kind == IMAGE:
        return IMAGE
    if column.kind == LINK:
        whose = stated or _marked_name(dom, column)
        return f"{whose.removesuffix(LINK).strip()} {LINK}".strip() if LINK in named else LINK
    if name := stated or _marked_name(dom, column):
        return name
    for name, pattern in _NAME_OF_VALUES.items():
        if all(map(pattern.fullmatch, column.values.values())):
            return name
    return "title" if is_link_text(dom, column) and "title" not in named else TEXT


def is_link_text(dom: Dom, column: FieldColumn) -> bool:
    return bool(dom.in_link[dom.text_start[column.element] : dom.text_end[column.element]].all())


def _label(dom: Dom, column: FieldColumn) -> str:
    """A text such as "Price:" that is the same in every record names the field after it."""
    texts = set(column.values.values())
    if column.kind != TEXT or len(texts) > 1 or len(column.values) < 2:
        return ""
    text = texts.pop()
    is_label = text.endswith(":") or dom.tags[column.element] in ("dt", "th", "label")
    return text.rstrip(": ") if is_label and len(text) <= _LONGEST_NAME else ""


def _marked_name(dom: Dom, column: FieldColumn) -> str:
    """From the nearest element, within the record, that says what it holds."""
    element, vague = column.element, ""
    for _ in range(3):
        if element <= column.start and element != column.element:
            break
        if element >= column.start and (own := _own_name(dom, element)):
            return own
        vague = vague or _plain_class(dom.classes[element] if element > column.start else "")
        element = int(dom.parent[element])
    return vague


def _own_name(dom: Dom, element: int) -> str:
    if itemprop := (dom.attributes[element].get("itemprop") or "").strip():
        return itemprop[:_LONGEST_NAME]
    telling = (name for name in map(_readable, dom.classes[element].split()) if _TELLING.search(name))
    return next(
        (name for name in telling if not _STYLING.search(name)), _NAME_OF_TAG.get(dom.tags[element], "")
    )


def _plain_class(classes: str) -> str:
    names = classes.split()
    if not 0 < len(names) < 3 or any(map(str.isdigit, names[0])):
        return ""
    return "" if _STYLING.search(name := _readable(names[0])) else name


def _readable(name: str) -> str:
    """Turn "card__unitPrice--big" into "unit price"."""
    parts = [part for part in name.partition("--")[0].split("__") if not any(map(str.isdigit, part))]
    words = " ".join(_CLASS_WORDS.findall(parts[-1] if parts else "")[-2:]).lower()
    return _RECORD_WORD.sub("", words)[:_LONGEST_NAME]


def _table_heading(dom: Dom, column: FieldColumn) -> str:
    """The heading above the cell that holds the column's example."""
    row, cell = column.start, column.element
    if dom.tags[row] != "tr" or not row < cell < dom.end[row]:
        return ""
    while dom.parent[cell] != row:
        cell = int(dom.parent[cell])
    cells = _spread_cells(dom, row)
    if cell not in cells:
        return ""
    for above in reversed(_heading_rows(dom, row)):
        headings = _spread_cells(dom, above)
        if len(headings) == len(cells) and (text := dom.text_of(headings[cells.index(cell)])):
            return " ".join(text.split())[:_LONGEST_NAME]
    return ""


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


def _spread_cells(dom: Dom, row: int) -> list[int]:
    """The row's cells, each as often as the columns that it spans."""
    cells = []
    for cell in dom.children(row):
        if dom.breaks[cell] == CELL:
            span = (dom.attributes[cell].get("colspan") or "").strip()
            cells += [cell] * (max(1, int(span)) if span.isdecimal() and len(span) < 3 else 1)
    return cells
