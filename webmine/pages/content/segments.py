"""Fuse the blocks of a page into segments, and say where in the DOM each one lies."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from webmine.pages.content.features import Floats, side_by_side
from webmine.pages.content.main_text import is_plain
from webmine.pages.markup.dom import BLOCK, HEADINGS, Dom, Flags, Ints, as_ints, follow, inherit
from webmine.pages.markup.dom_blocks import DomBlocks
from webmine.pages.markup.marks import Mark
from webmine.pages.trees import Trees, load_trees

_LIKELY_BOUNDARY, _POSSIBLE_BOUNDARY = 0.75, 0.3
_LINKS_OF_A_LIST, _LINKS_OF_A_PORTAL = 0.15, 0.2  # as shares of its text, and of its main text
_APART = Mark.ASIDE | Mark.ADVERT | Mark.PROMPT
_BOXES = _APART | Mark.NAVIGATION | Mark.FOOTER
_PARAGRAPH, _ITEM, _LIST, _HEADING, _FRAME, _DIVISION = range(1, 7)
_KIND_OF_TAG = {
    **dict.fromkeys(("p", "pre", "blockquote", "dd", "dt"), _PARAGRAPH),
    **dict.fromkeys(("li", "tr"), _ITEM),
    **dict.fromkeys(("ul", "ol", "dl"), _LIST),
    **dict.fromkeys(HEADINGS, _HEADING),
    **dict.fromkeys(("table", "tbody", "td", "th", "form", "figure"), _FRAME),
    **dict.fromkeys(
        ("div", "section", "article", "aside", "nav", "header", "footer", "main", "body"), _DIVISION
    ),
}
_LONG_TEXT = 400  # characters
_LONGEST_PATH = 40  # steps
_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,60}")


@dataclass(slots=True)
class Seams:
    """The places between one block and the next."""

    closed: Ints  # the largest element that ends there, or 0 if none does
    opened: Ints  # the largest element that begins there, or 0
    common: Ints  # the innermost element that goes on
    kinds: Ints  # for each element of the page, what its tag is for
    at_box: Flags  # whether a sidebar, an advert or the like begins or ends there


class Division(NamedTuple):
    """One entry a block. Content and noise never share a segment."""

    content: Flags
    begins: Flags  # whether it begins a segment
    may_begin: Flags  # whether a segment could as well begin there


def divide(blocks: DomBlocks, content: Flags, model: Trees | None = None) -> Division:
    """Cut the page into segments. The content grows where that keeps a list of teasers in one piece."""
    seams = find_seams(blocks)
    edges, is_fast = seams.at_box, _inside_rows(blocks, seams)
    model, likely = model or load_trees("segment_boundaries"), np.zeros(len(edges), np.float32)
    if (is_open := ~_runs_on(blocks, seams, content) & ~is_fast).any():
        likely[is_open] = model.probability(seam_features(blocks, seams, content)[is_open])
    is_prose, is_apart = content & (2 * blocks.link_chars < blocks.chars), blocks.marked(_APART)
    interrupts = edges & ((is_prose[1:] & is_prose[:-1]) | is_apart[1:] | is_apart[:-1]) & ~is_fast
    begins = np.append(True, (likely > _LIKELY_BOUNDARY) | interrupts)
    may_begin = np.append(True, ((likely > _POSSIBLE_BOUNDARY) & ~is_apart[1:]) | (edges & ~is_fast))
    content = content | (_patchy_lists(blocks, content, begins) & ~blocks.marked(Mark.HIDDEN | Mark.NOSCRIPT))
    return Division(content, begins | np.append(True, content[1:] != content[:-1]), may_begin)


def _patchy_lists(blocks: DomBlocks, content: Flags, begins: Flags) -> Flags:
    """A portal's segments with many links in which content and noise take turns, as teasers' lines do.

    Between the names and prices of goods, the noise is buttons and ratings.
    """
    if blocks.link_chars @ content < _LINKS_OF_A_PORTAL * (blocks.chars @ content):
        return np.zeros_like(content)
    starts = np.flatnonzero(begins)
    opens_run = content & (begins | np.append(True, ~content[:-1]))
    amounts = [opens_run, blocks.chars, blocks.link_chars, blocks.marked(Mark.PRODUCT)]
    runs, chars, linked, goods = np.add.reduceat(amounts, starts, axis=1)
    return ((runs > 1) & (linked >= _LINKS_OF_A_LIST * chars) & (goods == 0))[begins.cumsum() - 1]


def _inside_rows(blocks: DomBlocks, seams: Seams) -> Flags:
    """The seams between the cells of a row of data."""
    is_cell = np.zeros(len(seams.kinds), bool)
    is_cell[list(blocks.dom.columns)] = True
    return is_cell[seams.closed] & is_cell[seams.opened]


def _runs_on(blocks: DomBlocks, seams: Seams, content: Flags) -> Flags:
    """Seams that no reader would cut at: between like paragraphs of the main text, or like one-line items."""
    before, after = seams.kinds[seams.closed], seams.kinds[seams.opened]
    alike = blocks.name_of[seams.closed] == blocks.name_of[seams.opened]
    is_one_block = blocks.last - blocks.first == 1
    prose = (after == _PARAGRAPH) & (alike | (before == _HEADING)) & content[1:]
    return prose | (alike & (after == _ITEM) & is_one_block[seams.closed] & is_one_block[seams.opened])


def _box_edges(blocks: DomBlocks, kinds: Ints) -> Flags:
    """The edges of sidebars and adverts, whether they are named so or only interrupt the paragraphs."""
    dom = blocks.dom
    is_box = (blocks.own_marks & _BOXES.value > 0) & (dom.breaks == BLOCK)
    is_box &= ~inherit(dom.parent, is_box, np.logical_or)[dom.parent] | (
        blocks.own_marks & Mark.ADVERT.value > 0
    )
    holds_paragraphs = np.bincount(dom.parent[kinds == _PARAGRAPH], minlength=len(is_box)) > 1
    if is_plain(blocks):
        holds_paragraphs[:] = True
    has_code = blocks.sum_under(dom.preformatted[blocks.start]) > 0
    is_box |= (kinds == _DIVISION) & holds_paragraphs[dom.parent] & ~has_code
    edges = np.zeros(len(blocks) + 1, bool)
    is_box &= blocks.first < blocks.last
    edges[blocks.first[is_box]] = edges[blocks.last[is_box]] = True
    return edges[1:-1]


def find_seams(blocks: DomBlocks) -> Seams:
    dom = blocks.dom
    elements = np.flatnonzero(dom.text_start < dom.text_end)
    places = blocks.start[1:]
    largest = []
    for edges in (dom.text_end, dom.text_start):
        at_edge = np.full(len(dom.texts) + 1, len(dom.tags))
        np.minimum.at(at_edge, edges[elements], elements)
        largest.append(at_edge[places] % len(dom.tags))
    closed, opened = largest
    common = np.where(opened > 0, dom.parent[opened], dom.owner[places])
    kinds = dom.by_tag(_KIND_OF_TAG)
    return Seams(closed, opened, common, kinds, _box_edges(blocks, kinds))


def seam_features(blocks: DomBlocks, seams: Seams, content: Flags) -> Floats:
    """The size, the text density, the link density and the kind of what lies on either side of each seam."""
    dom = blocks.dom
    lengths, link_lengths = dom.text_lengths(), dom.link_lengths()
    elements = np.column_stack([seams.closed, seams.opened, seams.common])
    bare = (elements == 0) & (True, True, False)
    beside = np.arange(len(blocks) - 1)[:, None] + (0, 1, 1)
    size = np.where(bare, blocks.chars[beside], lengths[elements])
    count = np.where(bare, 1, np.maximum(blocks.last - blocks.first, 1)[elements])
    linked = np.where(bare, blocks.link_chars[beside], link_lengths[elements]) / size
    density = np.log(size / count)
    depths = dom.depth[blocks.element[beside[:, :2]]] - dom.depth[seams.common, None]
    headings = blocks.marked(Mark.HEADING)
    share = size / lengths[0]
    columns = [
        size,
        share,
        share[:, :2].min(axis=1),
        share[:, :2].max(axis=1),
        size[:, :2] / size[:, 2:],
        count,
        count[:, :2].min(axis=1),
        linked,
        abs(linked[:, 0] - linked[:, 1]),
        density,
        abs(density[:, 0] - density[:, 1]),
        np.where(bare, 0, seams.kinds[elements]),
        np.where(bare, 0, dom.end[elements] - elements),
        blocks.name_of[seams.closed] == blocks.name_of[seams.opened],
        np.bincount(seams.common)[seams.common],
        depths,
        depths.sum(axis=1),
        dom.depth[seams.common],
        headings[beside[:, :2]],
        blocks.sum_under(headings)[elements[:, :2]],
        headings.take(blocks.first[seams.closed], mode="clip"),
        seams.at_box,
        (blocks.link_chars / blocks.chars)[beside[:, :2]],
        np.full(len(beside), link_lengths[0] / lengths[0]),
        np.full(len(beside), lengths[0]),
        blocks.chars[beside[:, :2]],
        content[beside[:, :2]],
        blocks.sum_under(blocks.chars * content)[elements] / lengths[elements],
        dom.chars_before[blocks.start[1:]] / lengths[0],
        np.bitwise_count((blocks.marks[1:] ^ blocks.marks[:-1]) & (Mark.FORM.value - 1)),
    ]
    return side_by_side(columns)


@dataclass(slots=True)
class Span:
    """A segment as numbers of the Dom's texts and elements. A picture that stands alone has no texts."""

    texts: range
    container: int  # the innermost element that holds all of it; it may hold other segments too
    is_content: bool = False
    links: list[int] = field(default_factory=list)
    images: list[int] = field(default_factory=list)
    joints: list[int] = field(default_factory=list)  # the texts at which it could as well have been cut


def make_spans(blocks: DomBlocks, content: Flags, begins: Flags, may_begin: Flags) -> list[Span]:
    """The segments that start at the blocks marked in `begins`."""
    dom = blocks.dom
    starts = blocks.start[begins].tolist()
    ends = [*starts[1:], len(dom.texts)]
    owner, parent, text_end = dom.owner.data, dom.parent.data, dom.text_end.data
    spans = []
    for start, end, is_content in zip(starts, ends, content[begins].tolist(), strict=True):
        container = owner[start]
        while text_end[container] < end:
            container = parent[container]
        spans.append(Span(range(start, end), container, is_content))
    joints = may_begin & ~begins
    for span, text in zip(begins.cumsum()[joints].tolist(), blocks.start[joints].tolist(), strict=True):
        spans[span - 1].joints.append(text)
    return spans


def attach_links_and_images(dom: Dom, spans: list[Span]) -> list[Span]:
    """Give each link and image to the span that it lies in, or else to a new one without text."""
    elements = np.array(dom.link_elements + dom.image_elements, np.intp)
    parent = np.maximum(dom.parent, 0)
    empty = dom.text_start == dom.text_end
    boxes = follow(np.where(empty[parent] & (parent > 0), parent, np.arange(len(parent))))[elements]
    hosts = _hosts(dom, spans, boxes) if spans else np.full(len(boxes), -1)
    alone: dict[int, Span] = {}
    is_link = np.arange(len(elements)) < len(dom.link_elements)
    for element, box, host, links in zip(elements.data, boxes.data, hosts.data, is_link.data, strict=True):
        if host < 0 and box not in alone:
            alone[box] = Span(range(place := dom.text_start.item(box), place), box)
        span = spans[host] if host >= 0 else alone[box]
        (span.links if links else span.images).append(element)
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
    ids, parent = Counter(dom.ids.values()), dom.parent.data
    steps: dict[int, tuple[str, ...]] = {0: ("body",)}
    unnamed = set()
    for element in elements:
        while element not in steps and element not in unnamed:
            if (name := dom.ids.get(element)) and ids[name] == 1 and _PLAIN_NAME.fullmatch(name):
                steps[element] = (f"#{name}",)
            else:
                unnamed.add(element)
                element = parent[element]
    for element, position in _positions_among_kind(dom, sorted(unnamed)):
        tag = tag if (tag := dom.tags[element]).isalnum() else re.sub(r"[^\w-]", r"\\\g<0>", tag)
        steps[element] = (*steps[parent[element]][1 - _LONGEST_PATH :], f"{tag}:nth-of-type({position})")
    return [" > ".join(steps[element]) for element in elements]


def _positions_among_kind(dom: Dom, elements: list[int]) -> Iterator[tuple[int, int]]:
    """Each element with its place, from 1, among its siblings of the same tag."""
    kinds = (dom.parent * len(dom.tag_numbers) + dom.tag_codes) * len(dom.tags)
    keys, chosen = np.sort(kinds + np.arange(len(kinds))), as_ints(elements)
    positions = keys.searchsorted(kinds[chosen] + chosen, "right") - keys.searchsorted(kinds[chosen])
    return zip(elements, positions.tolist(), strict=True)
