"""The main text of a page with little markup, by rule: there a person would be surprised by any guess."""

import re

import numpy as np

from webmine.pages.content.furniture import Boxes, by_name_only
from webmine.pages.markup.blocks import Blocks
from webmine.pages.markup.dom import Flags, running_total
from webmine.pages.markup.marks import FURNITURE, Mark

_FEW_KINDS = 30
_UNSEEN = Mark.HIDDEN | Mark.NOSCRIPT
_COPYRIGHT = re.compile(r"©|^copyright\W+(?:c\W+)?\d{4}|^\(c\) \d{4}|all rights reserved", re.IGNORECASE)
_LONGEST_NOTICE = 150
_SHORTEST_BULK = 1_000
_SHORTEST_SECTION = 600
_SHORTEST_INDEX = 3  # links, on a page that has nothing else but headings


def is_plain(blocks: Blocks) -> bool:
    """Whether the page has only a few kinds of element, however long it is."""
    return len(set(blocks.names)) <= _FEW_KINDS


def plain_content(blocks: Blocks, boxes: Boxes) -> Flags:
    """Every block except furniture and bare links. Each rule yields rather than leave nothing."""
    inside = blocks.marked(Mark.MAIN | Mark.ARTICLE)
    heading = blocks.marked(Mark.HEADING)
    title = blocks.marked(Mark.TITLE)
    content = np.ones(len(blocks), bool)
    for noise in (
        unseen(blocks),
        _furniture(blocks, boxes),
        blocks.marked(Mark.HEADER) & ~inside & ~title,
        blocks.marked(Mark.CONTROL),
        _copyright_notices(blocks),
    ):
        content = _without(content, noise)
    links = content & _bare_links(blocks) & ~(heading & ~blocks.marked(Mark.HEADER))
    is_index = np.count_nonzero(links) >= _SHORTEST_INDEX and not (content & ~links & ~heading).any()
    if not is_index:
        content = _without(content, links)
    if blocks.chars[content & inside].sum() > blocks.chars[content & ~inside].sum():
        outside = ~blocks.marked(Mark.MAIN) if blocks.marked(Mark.MAIN).any() else blocks.marked(Mark.COMMENT)
        content &= ~outside | inside | (title & ~(title & inside).any())
    # The heading of a menu goes with it.
    before_menu = (
        np.append((links & ~content)[1:], False) & np.append(links[2:], [False, False])[: len(links)]
    )
    return _without(content, heading & ~title & before_menu)


def _furniture(blocks: Blocks, boxes: Boxes) -> Flags:
    """Menus, sidebars and the like. Long prose amid the text is a section of it, whatever its class."""
    is_furniture = boxes.marks & FURNITURE.value > 0
    before = running_total((blocks.chars - blocks.link_chars) * ~blocks.under(is_furniture))
    is_amid = np.minimum(before[blocks.first], before[-1] - before[blocks.last]) >= _SHORTEST_BULK
    lengths = blocks.dom.text_lengths()
    is_prose = (lengths >= _SHORTEST_SECTION) & (10 * blocks.dom.link_lengths() <= lengths)
    is_furniture[by_name_only(blocks, np.flatnonzero(is_furniture & is_amid & is_prose))] = False
    return blocks.under(is_furniture)


def _without(content: Flags, noise: Flags) -> Flags:
    return content & ~noise if (content & ~noise).any() else content


def unseen(blocks: Blocks) -> Flags:
    """Hidden blocks, unless they are the bulk of the page: then a script was going to show them."""
    hidden = blocks.marked(_UNSEEN)
    is_bulk = blocks.chars[hidden].sum() > max(4 * blocks.chars[~hidden].sum(), _SHORTEST_BULK)
    return hidden & (not is_bulk)


def _bare_links(blocks: Blocks) -> Flags:
    """Blocks that are links with hardly a word between them."""
    dom = blocks.dom
    bare = blocks.link_chars > 0.5 * blocks.chars
    for block in np.flatnonzero(bare & (blocks.link_chars < blocks.chars)).tolist():
        between = (dom.texts[t] for t in range(blocks.start[block], blocks.end[block]) if not dom.in_link[t])
        bare[block] = sum(map(str.isalnum, "".join(between))) < 3
    return bare


def _copyright_notices(blocks: Blocks) -> Flags:
    notices = np.zeros(len(blocks), bool)
    for block in range(max(len(blocks) - 3, 0), len(blocks)):
        text = blocks.texts[block]
        notices[block] = len(text) <= _LONGEST_NOTICE and bool(_COPYRIGHT.search(text))
    return notices
