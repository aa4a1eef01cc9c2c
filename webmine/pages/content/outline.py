"""Note where the headings and the lists of links stand in a page's main text."""

from itertools import takewhile
from urllib.parse import unquote

import numpy as np

from webmine.pages.markup.dom import LINE, Dom, Flags, Ints, running_total
from webmine.text.outline import CUE_CHARACTERS, Kind, Landmark

_LEVELS = {f"h{level}": level for level in range(1, 7)}
_LONGEST_HEADING = 200  # characters
_LINKED_SHARE = 0.5  # of a line
_LEAST_LINKED = 60  # characters of a stretch
_ELEMENTS_TRIED = 12
# The heading of a box does not head the text that follows the box.
_BOXES = frozenset({"note", "tip", "warning", "caution", "important", "admonition", "callout", "alert"})


def find_outline(dom: Dom, kept: Flags) -> list[Landmark]:
    """The landmarks of the texts that are kept. Starts may be a little off; `locate` corrects them."""
    lengths = np.fromiter(map(len, dom.pieces), np.intp, len(dom.pieces))
    places = running_total(lengths * kept)
    return _headings(dom, kept, places) + _link_stretches(dom, kept, places)


def _headings(dom: Dom, kept: Flags, places: Ints) -> list[Landmark]:
    headings = []
    for element in dom.find(*_LEVELS):
        first, last = dom.text_start.item(element), dom.text_end.item(element)
        if first == last or not kept[first] or _BOXES.intersection(dom.classes[dom.parent[element]].split()):
            continue
        cue = dom.text_between(first, first + [*kept[first:last].tolist(), False].index(False))
        if 0 < len(cue) <= _LONGEST_HEADING:
            level, anchor = _LEVELS[dom.tags[element]], _anchor(dom, element)
            headings.append(Landmark(Kind.HEADING, int(places[first]), cue, level=level, anchor=anchor))
    return headings


def _anchor(dom: Dom, heading: int) -> str:
    """A name of the heading, of something in it, or of what begins where it does; its permalink's first."""
    inside = range(heading, min(dom.end[heading], heading + _ELEMENTS_TRIED))
    before = range(heading - 1, max(0, heading - _ELEMENTS_TRIED), -1)
    start = dom.text_start.item
    elements = [*inside, *takewhile(lambda each: start(each) == start(heading), before)]
    names = [
        name
        for each in elements
        if (
            name := dom.attributes[each].get("id")
            or (dom.tags[each] == "a" and dom.attributes[each].get("name"))
        )
    ]
    if len(names) < 2:
        return "".join(names)
    linked = {unquote(dom.attributes[each].get("href") or "") for each in inside}
    return next((name for name in names if f"#{name}" in linked), names[0])


def _link_stretches(dom: Dom, kept: Flags, places: Ints) -> list[Landmark]:
    """Runs of lines that are mostly links."""
    texts = np.flatnonzero(kept)
    if not dom.in_link[texts].any():
        return []
    lines = np.flatnonzero((dom.gaps[texts] >= LINE) | (np.diff(texts, prepend=-2) > 1))
    lengths = np.diff(dom.chars_before)[texts]
    linked = np.add.reduceat(lengths * dom.in_link[texts], lines)
    is_links = linked > _LINKED_SHARE * np.add.reduceat(lengths, lines)
    edges = np.append(texts[lines], len(kept))[np.flatnonzero(np.diff(is_links, prepend=False, append=False))]
    return [
        Landmark(Kind.LINKS, int(places[first]), dom.texts[first].strip()[:CUE_CHARACTERS], length)
        for first, last in edges.reshape(-1, 2).tolist()
        if (length := int(places[last] - places[first])) >= _LEAST_LINKED
    ]
