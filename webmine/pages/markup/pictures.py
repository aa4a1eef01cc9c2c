"""The pictures that belong to a text, and what an icon in a table stands for."""

import re
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from webmine.pages.markup.dom import CELL, Attributes, Dom, Flags, covered, running_total
from webmine.pages.markup.marks import FURNITURE, Mark, describe

_LAZY = ("data-src", "data-lazy-src", "data-original", "data-lazy", "src", "data-srcset", "srcset")
_BESIDE_THE_TEXT = (FURNITURE | Mark.HEADER | Mark.BYLINE | Mark.CONTROL).value
_CAPTION = Mark.CAPTION.value
_SMALLEST = 4  # pixels; a smaller picture counts visits or takes up room
_LONGEST_LABEL = 60
_SIGNS = (
    ("✗", re.compile(r"(?<![a-z])(?:cross|times|xmark|x|close|cancel|no|false|remove|ban)(?![a-z])")),
    ("✓", re.compile(r"(?<![a-z])(?:check(?:mark)?|tick|yes|true|ok|done)(?![a-z])")),
    ("–", re.compile(r"(?<![a-z])(?:minus|dash)(?![a-z])")),
)


class Picture(NamedTuple):
    element: int
    address: str
    description: str


def pictures_in(dom: Dom, kept: Flags, images: Iterable[int]) -> list[Picture]:
    """Those of the images that stand by a kept text, and have a description or are a figure."""
    elements = np.fromiter(images, np.intp)
    kept_before, hidden = running_total(dom.chars * kept), set(dom.hidden)
    places = dom.text_start[elements]
    near = kept_before.take(places + 4, mode="clip") > kept_before.take(places - 4, mode="clip")
    pictures: list[Picture] = []
    starts, ends, kept_up_to = dom.text_start.item, dom.text_end.item, kept_before.item
    for image in np.sort(elements[near]).tolist():
        attributes = dom.attributes[image]
        description = " ".join((attributes.get("alt") or attributes.get("title") or "").split())
        if not description and "figure" not in dom.tags[max(image - 5, 0) : image]:
            continue
        sizes = [attributes.get(side) or "" for side in ("width", "height")]
        if any(size.isdecimal() and int(size[:9]) < _SMALLEST for size in sizes):
            continue
        wrappers = [image]
        for box in chain(dom.lineage(dom.parent.item(image)), [0]):
            if starts(box) < ends(box) and not _marks(dom, box) & _CAPTION:
                break
            wrappers.append(box)
        start, end, first, last = starts(wrappers[-1]), ends(wrappers[-1]), starts(box), ends(box)
        is_amid = kept_up_to(min(end + 1, last)) > kept_up_to(max(start - 1, first))
        if not is_amid or 2 * (kept_up_to(last) - kept_up_to(first)) < dom.text_lengths().item(box):
            continue
        is_figure = any(dom.tags[each] == "figure" for each in wrappers)
        if (description or is_figure) and hidden.isdisjoint(wrappers):
            picture = Picture(image, _address(attributes), description)
            if any(_marks(dom, each) & _BESIDE_THE_TEXT for each in wrappers):
                continue
            if pictures and pictures[-1].description == description and pictures[-1].element > image - 4:
                picture = picture if picture.address else pictures[-1]  # a lazy one, and its <noscript>
                if description or pictures[-1].address in ("", picture.address):
                    pictures.pop()
            pictures.append(picture)
    return [picture for picture in pictures if picture.address or picture.description]


def _marks(dom: Dom, element: int) -> int:
    return describe(dom.tags[element], dom.classes[element], dom.ids.get(element), dom.roles.get(element))[1]


def _address(attributes: Attributes) -> str:
    """A lazy picture has a placeholder in `src`."""
    for name in _LAZY:
        if (value := (attributes.get(name) or "").strip()) and not value.startswith("data:"):
            return value.split()[0].rstrip(",") if "srcset" in name else value
    return ""


def icon_labels(dom: Dom) -> dict[int, str]:
    """The text that stands for each icon that a cell of data holds alone, by `mem_id`."""
    if "table" not in dom.tag_numbers:
        return {}
    tables = np.array(dom.tables + [each for each in dom.find("table") if _has_head(dom, each)], np.intp)
    is_bare = (
        (dom.breaks == CELL)
        & (dom.text_start == dom.text_end)
        & covered(tables, dom.end[tables], len(dom.end))
    )
    labels = {}
    for cell in np.flatnonzero(is_bare & (dom.end > np.arange(len(dom.end)) + 1)).tolist():
        inside = range(cell + 1, dom.end[cell])
        if not {"a", "button", "table"}.isdisjoint(dom.tags[inside.start : inside.stop]):
            continue
        label = next(filter(None, (_label(dom, each) for each in (*inside, cell))), "")
        label = label or next(filter(None, (_sign(dom, each) for each in inside)), "")
        # A thumbnail only repeats the name beside it.
        if 0 < len(label) <= _LONGEST_LABEL and label not in _other_cells(dom, cell):
            labels[dom.nodes[inside[0]].mem_id] = label
    return labels


def _has_head(dom: Dom, table: int) -> bool:
    return "th" in dom.tags[table : min(dom.end[table], table + 12)]


def _other_cells(dom: Dom, cell: int) -> list[str]:
    row = dom.parent[cell]
    return [text for text in dom.texts[dom.text_start[row] : dom.text_end[row]][:20] if len(text) > 3]


def _label(dom: Dom, element: int) -> str:
    label = next(filter(None, map(dom.attributes[element].get, ("alt", "aria-label", "title"))), "")
    if not label and dom.tags[element] == "svg" and (title := dom.nodes[element].css_first("title")):
        label = title.text()
    return " ".join(label.split())


def _sign(dom: Dom, element: int) -> str:
    attributes = dom.attributes[element]
    if dom.tags[element] == "input":
        return "✓" * ("checked" in attributes)
    names = f"{dom.classes[element]} {attributes.get('data-icon')} {_address(attributes).rpartition('/')[2]}"
    if dom.tags[element] == "svg" and (use := dom.nodes[element].css_first("use")):
        names += "".join(value.rpartition("#")[2] for value in use.attributes.values() if value)
    names = re.sub(
        r"\S*(?:(?:gap|space|flow|late)-x|no-|\dx)\S*", "", names.lower()
    )  # sizes, and styling such as "no-wrap"
    return next((sign for sign, pattern in _SIGNS if pattern.search(names)), "")
