"""Judge the segments of an HTML page, and cut them finer where they hold an unliked term."""

from bisect import bisect_right
from itertools import pairwise

import numpy as np

from webmine.pages.content.segments import Span
from webmine.pages.filter.profile import Profile
from webmine.pages.filter.verdicts import BOX_CHARACTERS, Verdict, judge_in_parts
from webmine.pages.filter.weighing import Scales
from webmine.pages.html import Layout
from webmine.pages.markup.dom import CELL, Dom, Flags, Ints

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "dt", "summary"})
_BOXES = frozenset({"article", "aside", "div", "footer", "form", "header", "main", "nav", "section", "table"})


def judge_layout(layout: Layout, profile: Profile) -> list[tuple[Span, Verdict]]:
    """The page's segments in order, long ones cut finer where they hold an unliked term."""
    scales, cutter = Scales(layout.dom, profile), _Cutter(layout.dom)
    return [pair for span in layout.spans for pair in judge_in_parts(span, scales.judge, cutter.cut, _join)]


class _Cutter:
    """Cuts a long segment between paragraphs and a short one between boxes, but never through a small box."""

    def __init__(self, dom: Dom) -> None:
        self._dom = dom
        self._box_size = min(BOX_CHARACTERS, dom.chars_before[-1] / 2)
        whole = np.append(np.flatnonzero(dom.text_lengths() <= self._box_size), dom.link_elements)
        self._between_paragraphs = (dom.gaps >= CELL) & ~self._inside(whole.astype(np.intp))
        self._between_paragraphs[1:] &= ~dom.texts_under(self._elements(_HEADINGS))[:-1]
        boxes = self._elements(_BOXES)
        at_box = np.isin(np.arange(len(dom.texts)), [dom.text_start[boxes], dom.text_end[boxes]])
        self._between_boxes = self._between_paragraphs & at_box

    def cut(self, span: Span) -> list[Span]:
        dom, start, stop = self._dom, span.texts.start, span.texts.stop
        is_long = dom.chars_before[stop] - dom.chars_before[start] > self._box_size
        allowed = self._between_paragraphs if is_long else self._between_boxes
        edges = [start, *(np.flatnonzero(allowed[start + 1 : stop]) + start + 1).tolist(), stop]
        if len(edges) == 2:
            return [span]
        parts = [Span(range(*bounds), span.container, span.is_content) for bounds in pairwise(edges)]
        pictures: dict[int, Span] = {}
        for element in sorted(span.links + span.images):
            part = self._part_with(element, parts, pictures)
            (part.images if dom.tags[element] == "img" else part.links).append(element)
        return sorted([*parts, *pictures.values()], key=lambda part: (part.texts.start, len(part.texts)))

    def _part_with(self, element: int, parts: list[Span], pictures: dict[int, Span]) -> Span:
        """The part that holds a link or image. A picture between two parts becomes one of its own."""
        dom, box, around = self._dom, element, element
        while dom.text_start[around] == dom.text_end[around]:
            box, around = around, int(dom.parent[around])
        position = int(dom.text_start[box])
        for place in (int(dom.text_start[around]), position):
            part = parts[max(bisect_right(parts, place, key=lambda part: part.texts.start) - 1, 0)]
            holds_all = part.texts.start <= dom.text_start[around] and dom.text_end[around] <= part.texts.stop
            if holds_all or around == element or part.texts.start < position < part.texts.stop:
                return part
        return pictures.setdefault(box, Span(range(position, position), box))

    def _elements(self, tags: frozenset[str]) -> list[int]:
        return [element for element, tag in enumerate(self._dom.tags) if tag in tags]

    def _inside(self, elements: Ints) -> Flags:
        """For each text, whether one of the elements holds both it and the text before."""
        dom = self._dom
        elements = elements[dom.text_start[elements] < dom.text_end[elements]]
        size = len(dom.texts) + 1
        opened = np.bincount(dom.text_start[elements] + 1, minlength=size)
        return (opened - np.bincount(dom.text_end[elements], minlength=size)).cumsum()[:-1] > 0


def _join(parts: list[Span]) -> Span:
    return Span(
        range(parts[0].texts.start, parts[-1].texts.stop),
        parts[0].container,
        any(part.is_content for part in parts),
        [link for part in parts for link in part.links],
        [image for part in parts for image in part.images],
    )
