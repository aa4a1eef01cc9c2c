"""Decide between which blocks one segment ends and the next begins."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from webmine.pages.content.block_features import Floats, side_by_side
from webmine.pages.content.plain import is_plain
from webmine.pages.markup.blocks import Blocks, inherit
from webmine.pages.markup.dom import BLOCK, Flags, Ints
from webmine.pages.markup.marks import Mark
from webmine.pages.trees import Trees, load_trees

_LIKELY_BOUNDARY = 0.62
_LINKS_OF_A_LIST = 0.15  # as a share of its text
_BOXES = Mark.ASIDE | Mark.ADVERT | Mark.NAVIGATION | Mark.FOOTER | Mark.PROMPT
_PARAGRAPH, _ITEM, _LIST, _HEADING, _FRAME, _DIVISION = range(1, 7)
_KIND_OF_TAG = {
    **dict.fromkeys(("p", "pre", "blockquote", "dd", "dt"), _PARAGRAPH),
    **dict.fromkeys(("li", "tr"), _ITEM),
    **dict.fromkeys(("ul", "ol", "dl"), _LIST),
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), _HEADING),
    **dict.fromkeys(("table", "tbody", "td", "th", "form", "figure"), _FRAME),
    **dict.fromkeys(
        ("div", "section", "article", "aside", "nav", "header", "footer", "main", "body"), _DIVISION
    ),
}


@dataclass(slots=True)
class Seams:
    """The places between one block and the next."""

    closed: Ints  # the largest element that ends there, or 0 if none does
    opened: Ints  # the largest element that begins there, or 0
    common: Ints  # the innermost element that goes on
    kinds: Ints  # for each element of the page, what its tag is for


class Division(NamedTuple):
    """One entry a block. Content and noise never share a segment."""

    content: Flags
    begins: Flags  # whether it begins a segment


def divide(blocks: Blocks, content: Flags, model: Trees | None = None) -> Division:
    """Cut the page into segments. The content grows where that keeps a list of teasers in one piece."""
    seams = find_seams(blocks)
    likely = (model or load_trees("segment_boundaries")).probability(seam_features(blocks, seams, content))
    cuts = (likely > _LIKELY_BOUNDARY) & ~_runs_on(blocks, seams, content) | _box_edges(blocks, seams)
    begins = np.append(True, cuts & ~_inside_rows(blocks, seams))
    content = content | (_patchy_lists(blocks, content, begins) & ~blocks.marked(Mark.HIDDEN | Mark.NOSCRIPT))
    return Division(content, begins | np.append(True, content[1:] != content[:-1]))


def _patchy_lists(blocks: Blocks, content: Flags, begins: Flags) -> Flags:
    """The segments with many links in which content and noise take turns, as summaries and headlines do."""
    starts = np.flatnonzero(begins)
    opens_run = content & (begins | np.append(True, ~content[:-1]))
    runs, chars, linked = np.add.reduceat([opens_run, blocks.chars, blocks.link_chars], starts, axis=1)
    return ((runs > 1) & (linked >= _LINKS_OF_A_LIST * chars))[begins.cumsum() - 1]


def _inside_rows(blocks: Blocks, seams: Seams) -> Flags:
    """The seams between the cells of a row of data."""
    is_cell = np.zeros(len(seams.kinds), bool)
    is_cell[list(blocks.dom.columns)] = True
    return is_cell[seams.closed] & is_cell[seams.opened]


def _runs_on(blocks: Blocks, seams: Seams, content: Flags) -> Flags:
    """Seams that no reader would cut at: between like paragraphs of the main text, or like one-line items."""
    before, after = seams.kinds[seams.closed], seams.kinds[seams.opened]
    alike = blocks.name_of[seams.closed] == blocks.name_of[seams.opened]
    is_one_block = blocks.last - blocks.first == 1
    prose = (after == _PARAGRAPH) & (alike | (before == _HEADING)) & content[1:]
    return prose | (alike & (after == _ITEM) & is_one_block[seams.closed] & is_one_block[seams.opened])


def _box_edges(blocks: Blocks, seams: Seams) -> Flags:
    """The edges of sidebars and adverts, whether they are named so or only interrupt the paragraphs."""
    dom = blocks.dom
    is_box = (blocks.own_marks & _BOXES.value > 0) & (dom.breaks == BLOCK)
    is_box &= ~inherit(dom.parent, is_box, np.logical_or)[dom.parent] | (
        blocks.own_marks & Mark.ADVERT.value > 0
    )
    holds_paragraphs = np.bincount(dom.parent[seams.kinds == _PARAGRAPH], minlength=len(is_box)) > 1
    if is_plain(blocks):
        holds_paragraphs[:] = True
    has_code = blocks.sum_under(dom.preformatted[blocks.start]) > 0
    is_box |= (seams.kinds == _DIVISION) & holds_paragraphs[dom.parent] & ~has_code
    edges = np.zeros(len(blocks) + 1, bool)
    is_box &= blocks.first < blocks.last
    edges[blocks.first[is_box]] = edges[blocks.last[is_box]] = True
    return edges[1:-1]


def find_seams(blocks: Blocks) -> Seams:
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
    return Seams(closed, opened, common, dom.by_tag(_KIND_OF_TAG))


def seam_features(blocks: Blocks, seams: Seams, content: Flags) -> Floats:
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
        blocks.chars[beside[:, :2]],
        content[beside[:, :2]],
        blocks.sum_under(blocks.chars * content)[elements] / lengths[elements],
        dom.chars_before[blocks.start[1:]] / lengths[0],
        np.bitwise_count((blocks.marks[1:] ^ blocks.marks[:-1]) & (Mark.FORM.value - 1)),
    ]
    return side_by_side(columns)
