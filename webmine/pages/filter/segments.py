"""Weigh the segments of an HTML page, and cut them finer where they hold an unliked term."""

from bisect import bisect_left, bisect_right
from itertools import pairwise

import numpy as np

from webmine.pages.content.segments import Span
from webmine.pages.filter.profile import Profile, Weights
from webmine.pages.filter.verdicts import BOX_CHARACTERS, SegmentVerdict, judge_in_parts
from webmine.pages.html import Layout
from webmine.pages.markup.dom import CELL, GLUED, HEADINGS, Dom, covered

_HEADINGS = HEADINGS | {"dt", "summary"}
_BOXES = frozenset({"article", "aside", "div", "footer", "form", "header", "main", "nav", "section", "table"})


class Scales:
    def __init__(self, dom: Dom, profile: Profile) -> None:
        self._dom, self._profile, self._terms = dom, profile, profile.terms
        links = dom.link_elements
        self._link_edges = {*dom.text_start[links].tolist(), *dom.text_end[links].tolist()}

    def judge(self, span: Span) -> SegmentVerdict:
        dom, profile = self._dom, self._profile
        weights = rest = self._weigh(span, [])
        hidden = []
        if profile.hide_links and weights.unliked:
            hidden = [link for link in span.links if self._can_hide(link, span)]
            rest = self._weigh(span, hidden)
        is_shown = profile.shows(rest)
        text = dom.text_between(span.texts.start, span.texts.stop)
        return SegmentVerdict(text, weights, is_shown, hidden if is_shown else [])

    def shows_unliked(self, link: int) -> bool:
        """Whether the link's own text or pictures hold an unliked term."""
        found = self._in_anchor(link).union(*map(self._in_image, self.images_in(link)))
        return bool(self._profile.weigh(found).unliked)

    def _can_hide(self, link: int, span: Span) -> bool:
        if self.shows_unliked(link):  # it goes with its text, which must not be another segment's
            return bool(self._dom.text_end[link] <= max(span.texts.stop, self._dom.text_start[link]))
        return bool(self._profile.weigh(self._in_target(link)).unliked)

    def _weigh(self, span: Span, hidden: list[int]) -> Weights:
        dom = self._dom
        gone = {element for link in hidden for element in (link, *self.images_in(link))}
        gone_texts = {text for link in hidden for text in range(dom.text_start[link], dom.text_end[link])}
        texts = [text for text in span.texts if text not in gone_texts]
        links = [link for link in span.links if link not in gone]
        in_anchors = set().union(*map(self._in_anchor, links))
        # Anchor text counts for the link, but a phrase that runs into a link belongs to the text.
        in_text = self._in_texts(texts) - in_anchors
        if in_anchors:
            in_text |= self._in_texts([text for text in texts if not dom.in_link[text]])
        in_links = in_anchors.union(*map(self._in_target, links))
        in_images = set().union(*(self._in_image(image) for image in span.images if image not in gone))
        return Weights(*map(self._profile.weigh, (in_text, in_links, in_images)))

    def _in_texts(self, texts: list[int]) -> set[str]:
        """Read both as written and with spaces where a style sheet may well put some."""
        pieces = self._dom.pieces
        written = "".join(pieces[text] for text in texts)
        spaced = "".join(" " + pieces[text] if self._may_begin_word(text) else pieces[text] for text in texts)
        return set().union(*map(self._terms.found_in, {written, spaced}))

    def _may_begin_word(self, text: int) -> bool:
        """Not in `<b>Sus</b>sex`, but where one element ends and the next begins."""
        dom = self._dom
        if dom.gaps[text] != GLUED:
            return False
        goes_on = dom.texts[text - 1][-1:].isalpha() and dom.texts[text][:1].islower()
        is_seam = dom.text_end[dom.owner[text - 1]] == text == dom.text_start[dom.owner[text]]
        return not goes_on or is_seam or text in self._link_edges

    def _in_anchor(self, link: int) -> set[str]:
        return self._in_texts(list(range(self._dom.text_start[link], self._dom.text_end[link])))

    def _in_target(self, link: int) -> set[str]:
        return self._in_attributes(link, ("href",), ("title", "alt", "aria-label"))

    def _in_image(self, image: int) -> set[str]:
        return self._in_attributes(image, ("src", "data-src", "srcset"), ("alt", "title"))

    def _in_attributes(self, element: int, addresses: tuple[str, ...], labels: tuple[str, ...]) -> set[str]:
        values = self._dom.attributes[element]
        return set().union(
            *(self._terms.found_in_name(value) for name in addresses if (value := values.get(name))),
            *(self._terms.found_in(value) for name in labels if (value := values.get(name))),
        )

    def images_in(self, link: int) -> list[int]:
        images = self._dom.image_elements
        return images[bisect_left(images, link) : bisect_left(images, self._dom.end[link])]


def judge_layout(layout: Layout, profile: Profile) -> list[tuple[Span, SegmentVerdict]]:
    """The page's segments in order, long ones cut finer where they hold an unliked term."""
    scales, cutter = Scales(layout.dom, profile), _Cutter(layout.dom)
    return [pair for span in layout.spans for pair in judge_in_parts(span, scales.judge, cutter.cut, _join)]


class _Cutter:
    """Cuts a long segment between paragraphs, a short one between boxes, and any at its doubtful joints."""

    def __init__(self, dom: Dom) -> None:
        self._dom = dom
        self._box_size = min(BOX_CHARACTERS, dom.chars_before[-1] / 2)
        whole = np.append(np.flatnonzero(dom.text_lengths() <= self._box_size), dom.link_elements)
        starts, ends = dom.text_start[whole.astype(np.intp)], dom.text_end[whole.astype(np.intp)]
        is_inside = covered(np.minimum(starts + 1, ends), ends, len(dom.texts))
        self._between_paragraphs = (dom.gaps >= CELL) & ~is_inside
        self._between_paragraphs[1:] &= ~dom.texts_under(dom.find(*_HEADINGS))[:-1]
        boxes = dom.find(*_BOXES)
        at_box = np.isin(np.arange(len(dom.texts)), [dom.text_start[boxes], dom.text_end[boxes]])
        self._between_boxes = self._between_paragraphs & at_box

    def cut(self, span: Span) -> list[Span]:
        dom, start, stop = self._dom, span.texts.start, span.texts.stop
        is_long = dom.chars_before[stop] - dom.chars_before[start] > self._box_size
        allowed = self._between_paragraphs if is_long else self._between_boxes
        places = (np.flatnonzero(allowed[start + 1 : stop]) + start + 1).tolist()
        edges = sorted({start, *places, *span.joints, stop})
        if len(edges) <= 2:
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


def _join(parts: list[Span]) -> Span:
    return Span(
        range(parts[0].texts.start, parts[-1].texts.stop),
        parts[0].container,
        any(part.is_content for part in parts),
        [link for part in parts for link in part.links],
        [image for part in parts for image in part.images],
    )
