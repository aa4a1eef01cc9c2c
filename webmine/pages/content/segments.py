"""Fuse the blocks of a page into segments, and say where in the DOM each one lies."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from webmine.pages.markup.blocks import Blocks, follow
from webmine.pages.markup.dom import BLOCK, Dom, Flags, Ints

_LONG_TEXT = 400  # characters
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
    """Give each link and image to the span that it lies in, or else to a new one without text."""
    elements = np.array(dom.link_elements + dom.image_elements, np.intp)
    parent = np.maximum(dom.parent, 0)
    empty = dom.text_start == dom.text_end
    boxes = follow(np.where(empty[parent] & (parent > 0), parent, np.arange(len(parent))))[elements]
    hosts = _hosts(dom, spans, boxes) if spans else np.full(len(boxes), -1)
    alone: dict[int, Span] = {}
    for number, (element, box, host) in enumerate(np.column_stack([elements, boxes, hosts]).tolist()):
        if host < 0 and box not in alone:
            alone[box] = Span(range(dom.text_start[box], dom.text_start[box]), box)
        span = spans[host] if host >= 0 else alone[box]
        (span.links if number < len(dom.link_elements) else span.images).append(element)
    return sorted(
        [*spans, *alone.values()], key=lambda span: (span.texts.start, len(span.texts), span.container)
    )


def _hosts(dom: Dom, spans: list[Span], boxes: Ints) -> Ints:
    """The span of each link with text, or of each box without; -1 for a box that stands alone."""
    edges = np.array([*(span.texts.start for span in spans), len(dom.texts)])
    position, around = dom.text_start[boxes], dom.parent[boxes]
    host = np.searchsorted(edges[:-1], position, "right") - 1
    inside = (edges[host] < position) & (position < edges[-1])
    host_of_parent = np.searchsorted(edges[:-1], dom.text_start[around], "right") - 1
    shares_parent = (around > 0) & (dom.text_end[around] <= edges[host_of_parent + 1])
    has_text = position < dom.text_end[boxes]
    host = np.where(shares_parent, host_of_parent, host)
    # A banner in an article must be able to go without taking the article along.
    in_long_text = (np.diff(dom.chars_before[edges])[host] > _LONG_TEXT) & (
        np.append(dom.gaps, BLOCK)[position] == BLOCK
    )
    return np.where(has_text | ((inside | shares_parent) & ~in_long_text), host, -1)


def fold_pictures(dom: Dom, spans: list[Span]) -> list[Span]:
    """The spans with text, each with the links and images that stand alone in its container beside it."""
    folded = [
        Span(span.texts, span.container, span.is_content, [*span.links], [*span.images])
        for span in spans
        if span.texts
    ]
    following = 0
    for span in spans:
        if span.texts:
            following += 1
            continue
        for host in folded[max(following - 1, 0) : following + 1]:
            if host.container < span.container < dom.end[host.container]:
                host.links += span.links
                host.images += span.images
                break
    return folded


def css_paths(dom: Dom, elements: list[int]) -> list[str]:
    """A selector for each element, from the body or from the nearest ancestor with an id."""
    ids = Counter(dom.ids.values())
    parent = dom.parent.tolist()
    positions = _positions_among_kind(dom)
    tags = {tag: tag if tag.isalnum() else re.sub(r"[^\w-]", r"\\\g<0>", tag) for tag in dom.tag_numbers}
    steps: dict[int, tuple[str, ...]] = {0: ("body",)}
    for element in elements:
        unknown = []
        while element not in steps:
            name = dom.ids.get(element)
            if name and ids[name] == 1 and _PLAIN_NAME.fullmatch(name):
                steps[element] = (f"#{name}",)
            else:
                unknown.append(element)
                element = parent[element]
        for element in reversed(unknown):
            step = f"{tags[dom.tags[element]]}:nth-of-type({positions[element]})"
            steps[element] = (*steps[parent[element]][1 - _LONGEST_PATH :], step)
    return [" > ".join(steps[element]) for element in elements]


def _positions_among_kind(dom: Dom) -> list[int]:
    """Each element's place, from 1, among its siblings of the same tag."""
    kinds = dom.parent * len(dom.tag_numbers) + dom.tag_codes
    order = np.argsort(kinds, kind="stable")
    positions = np.empty_like(order)
    positions[order] = np.arange(1, len(order) + 1) - np.searchsorted(kinds[order], kinds[order])
    return positions.tolist()
