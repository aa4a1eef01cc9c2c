"""Fuse the blocks of a page into segments, and say where in the DOM each one lies."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from webmine.pages.blocks import Blocks, follow
from webmine.pages.dom import Dom, Flags

_LONGEST_PATH = 40  # steps
_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,60}")


@dataclass(slots=True)
class Span:
    """A segment as numbers of the Dom's texts and elements. A picture that stands alone has no texts."""

    texts: range
    container: int  # the innermost element that holds all of it; it may hold other segments too
    is_content: bool = False
    links: list[int] = field(default_factory=list)
    images: list[int] = field(default_factory=list)


def make_spans(blocks: Blocks, content: Flags, begins: Flags) -> list[Span]:
    """The segments that start at the blocks marked in `begins`."""
    dom = blocks.dom
    starts = blocks.start[begins].tolist()
    ends = [*starts[1:], len(dom.texts)]
    owner, parent, text_end = dom.owner.tolist(), dom.parent.tolist(), dom.text_end.tolist()
    spans = []
    for start, end, is_content in zip(starts, ends, content[begins].tolist(), strict=True):
        container = owner[start]
        while text_end[container] < end:
            container = parent[container]
        spans.append(Span(range(start, end), container, is_content))
    return spans


def attach_links_and_images(dom: Dom, spans: list[Span]) -> list[Span]:
    """Give each link and image to the segment that it lies in, or else to a new one without text."""
    starts = [span.texts.start for span in spans]
    holder = _text_holders(dom)
    text_start, text_end = dom.text_start.tolist(), dom.text_end.tolist()
    alone: dict[int, Span] = {}

    def span_of(element: int, index: int) -> Span:
        """`index` is the segment of the first text in or after the element."""
        position = text_start[element]
        if position < text_end[element] or (spans and starts[index] < position < len(dom.texts)):
            return spans[index]
        box, around = holder[element]
        for span in spans[max(index - 1, 0) : index + 1]:
            if around and span.texts.start <= text_start[around] and text_end[around] <= span.texts.stop:
                return span
        return alone.setdefault(box, Span(range(position, position), box))

    for elements, are_links in ((dom.link_elements, True), (dom.image_elements, False)):
        indexes = np.searchsorted(starts, dom.text_start[elements], "right") - 1
        for element, index in zip(elements, indexes.tolist(), strict=True):
            span = span_of(element, index)
            (span.links if are_links else span.images).append(element)
    return sorted(
        [*spans, *alone.values()], key=lambda span: (span.texts.start, len(span.texts), span.container)
    )


def _text_holders(dom: Dom) -> list[tuple[int, int]]:
    """For an element without text: the largest such element around it, and that one's parent."""
    parent = np.maximum(dom.parent, 0)
    empty = dom.text_start == dom.text_end
    box = follow(np.where(empty[parent] & (parent > 0), parent, np.arange(len(parent))))
    return list(zip(box.tolist(), parent[box].tolist(), strict=True))


def css_paths(dom: Dom, elements: list[int]) -> list[str]:
    """A selector for each element, from the body or from the nearest ancestor with an id."""
    ids = Counter(attributes["id"] for attributes in dom.attributes if "id" in attributes)
    parent = dom.parent.tolist()
    positions = _positions_among_kind(dom)
    steps: dict[int, tuple[str, ...]] = {0: ("body",)}
    for element in elements:
        unknown = []
        while element not in steps:
            name = dom.attributes[element].get("id")
            if name and ids[name] == 1 and _PLAIN_NAME.fullmatch(name):
                steps[element] = (f"#{name}",)
            else:
                unknown.append(element)
                element = parent[element]
        for element in reversed(unknown):
            tag = (
                re.sub(r"[^\w-]", r"\\\g<0>", dom.tags[element])
                if not dom.tags[element].isalnum()
                else dom.tags[element]
            )
            step = f"{tag}:nth-of-type({positions[element]})"
            steps[element] = (*steps[parent[element]][1 - _LONGEST_PATH :], step)
    return [" > ".join(steps[element]) for element in elements]


def _positions_among_kind(dom: Dom) -> list[int]:
    """Each element's place, from 1, among its siblings of the same tag."""
    codes = {tag: code for code, tag in enumerate(set(dom.tags))}
    kinds = dom.parent * len(codes) + np.array(list(map(codes.__getitem__, dom.tags)))
    order = np.argsort(kinds, kind="stable")
    positions = np.empty_like(order)
    positions[order] = np.arange(1, len(order) + 1) - np.searchsorted(kinds[order], kinds[order])
    return positions.tolist()
