"""Tell the content blocks of a page from its noise."""

import re
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from webmine.pages.content.containers import fill_containers
from webmine.pages.content.features import (
    Floats,
    PageShape,
    Vocabulary,
    block_rows,
    context_features,
    measure_shape,
)
from webmine.pages.content.furniture import Boxes, by_name_only, find_boxes
from webmine.pages.content.posts import authors_and_dates
from webmine.pages.markup.dom import Flags, running_total
from webmine.pages.markup.dom_blocks import DomBlocks
from webmine.pages.markup.marks import FURNITURE, Mark
from webmine.pages.metadata.head import Head
from webmine.pages.trees import Trees, load_trees
from webmine.pages.word_weights import load_word_weights

_BEYOND_DOUBT = 0.05  # context does not overturn a verdict this near to 0 or 1, as most verdicts are
_STRAY_BLOCKS = 2
_FEW_KINDS = 30
_UNSEEN = Mark.HIDDEN | Mark.NOSCRIPT
_COPYRIGHT = re.compile(r"©|^copyright\W+(?:c\W+)?\d{4}|^\(c\) \d{4}|all rights reserved", re.IGNORECASE)
_ARTICLE = re.compile(r'Article"|BlogPosting"')
_LONGEST_NOTICE = 150
_SHORTEST_BULK = 1_000
_SHORTEST_SECTION = 600
_SHORTEST_INDEX = 3  # links, on a page that has nothing else but headings
_SHORTEST_LISTING, _SHORTEST_HEADLINE = 15, 15  # links that outweigh the rest, and their mean length


class TextRoles(NamedTuple):
    """One entry a text of the Dom. A text may be neither."""

    content: Flags
    furniture: Flags  # noise that the markup also calls a menu, a sidebar, a footer or the like
    is_article: bool = False  # by the page's own word


@dataclass(frozen=True, slots=True)
class ContentModel:
    words: Vocabulary
    alone: Trees  # judges each block
    in_context: Trees  # judges a doubtful one again, knowing the verdicts on the others

    def probabilities(self, shape: PageShape, name_scores: Floats) -> Floats:
        rows = block_rows(shape, self.words, name_scores)
        likely = self.alone.probability(rows)
        doubtful = np.flatnonzero((likely > _BEYOND_DOUBT * likely.max()) & (likely < 1 - _BEYOND_DOUBT))
        context = context_features(shape, likely)
        again = self.in_context.probability(np.concatenate([rows.T, context.T]).take(doubtful, axis=1).T)
        likely[doubtful] = (likely[doubtful] + 2 * again) / 3  # their errors differ
        return likely


@cache
def bundled_model() -> ContentModel:
    words = Vocabulary(*(load_word_weights(f"main_text_{name}") for name in Vocabulary._fields))
    return ContentModel(words, load_trees("main_text_alone"), load_trees("main_text_in_context"))


def find_content(blocks: DomBlocks, head: Head, model: ContentModel | None = None) -> Flags:
    """For each block, whether it is main text. At least one is."""
    boxes = find_boxes(blocks)
    if is_plain(blocks):
        content = fill_containers(blocks, boxes, plain_content(blocks, boxes), blocks.chars.astype(float))
    else:
        model, shape = model or bundled_model(), measure_shape(blocks, boxes, head)
        name_scores = model.words.names.score(blocks.names)
        likely = model.probabilities(shape, name_scores)
        accepted = _accepted(blocks, likeliest(likely, shape.size))
        content = fill_containers(blocks, boxes, accepted, shape.size, name_scores, likely)
    return content | authors_and_dates(blocks, content)


def likeliest(likely: Floats, size: Floats) -> Flags:
    """As many of the likeliest blocks as give the best expected F1: more on a page where nothing is sure."""
    order = (-likely).argsort()
    found = (likely * size)[order].cumsum()
    return likely >= likely[order[(found / (size[order].cumsum() + found[-1])).argmax()]]


def _accepted(blocks: DomBlocks, content: Flags) -> Flags:
    # Many hidden blocks are tabs, or answers that a click unfolds. A stray one is not meant to be read.
    hidden = content & blocks.marked(Mark.HIDDEN)
    if np.count_nonzero(hidden) <= _STRAY_BLOCKS and 2 * blocks.chars @ hidden < blocks.chars @ content:
        content &= ~hidden
    dom = blocks.dom
    in_button = dom.texts_under(dom.find("button"))
    rest = content & ~(in_button[blocks.start] & in_button[blocks.end - 1] & ~blocks.marked(Mark.HEADING))
    return (rest if rest.any() else content) | _is_preformatted_document(blocks)


def text_roles(blocks: DomBlocks, content: Flags, head: Head) -> TextRoles:
    texts = blocks.end - blocks.start
    is_article = head.meta.get("og:type") == "article" or any(map(_ARTICLE.search, head.linked_data))
    is_article &= not (blocks.marked(Mark.PRODUCT | Mark.FORUM) & content).any()
    return TextRoles(content.repeat(texts), (blocks.marked(FURNITURE) & ~content).repeat(texts), is_article)


def _is_preformatted_document(blocks: DomBlocks) -> Flags:
    """Some archives serve a whole document in one <pre> or <textarea>."""
    return blocks.dom.preformatted[blocks.start] & (2 * blocks.chars > blocks.chars.sum())


def is_plain(blocks: DomBlocks) -> bool:
    """Whether the page has only a few kinds of element, however long it is."""
    return all(len(set(names)) <= _FEW_KINDS for names in (blocks.names[: 2 * _FEW_KINDS], blocks.names))


def plain_content(blocks: DomBlocks, boxes: Boxes) -> Flags:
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
    count = int(np.count_nonzero(blocks.dom.in_link & links.repeat(blocks.end - blocks.start)))
    linked, rest = int(blocks.chars @ links), int(blocks.chars @ (content & ~links & ~heading))
    is_index = count >= _SHORTEST_INDEX and not rest
    is_index |= count >= _SHORTEST_LISTING and linked > max(2 * rest, _SHORTEST_HEADLINE * count)
    if not is_index:
        content = _without(content, links)
    if blocks.chars[content & inside].sum() > blocks.chars[content & ~inside].sum():
        outside = ~blocks.marked(Mark.MAIN) if blocks.marked(Mark.MAIN).any() else blocks.marked(Mark.COMMENT)
        content &= ~outside | inside | (title & ~(title & inside).any())
    # The heading of a menu goes with it.
    is_menu = links & ~content & (np.append(links[1:], False) | (blocks.end - blocks.start > _SHORTEST_INDEX))
    before_menu = np.append(is_menu[1:], False)
    return _without(content, heading & ~title & before_menu)


def _furniture(blocks: DomBlocks, boxes: Boxes) -> Flags:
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


def unseen(blocks: DomBlocks) -> Flags:
    """Hidden blocks, unless they are the bulk of the page: then a script was going to show them."""
    hidden = blocks.marked(_UNSEEN)
    is_bulk = blocks.chars[hidden].sum() > max(4 * blocks.chars[~hidden].sum(), _SHORTEST_BULK)
    return hidden & (not is_bulk)


def _bare_links(blocks: DomBlocks) -> Flags:
    """Blocks that are links with hardly a word between them."""
    dom = blocks.dom
    bare = blocks.link_chars > 0.5 * blocks.chars
    for block in np.flatnonzero(bare & (blocks.link_chars < blocks.chars)).tolist():
        between = (dom.texts[t] for t in range(blocks.start[block], blocks.end[block]) if not dom.in_link[t])
        bare[block] = sum(map(str.isalnum, "".join(between))) < 3
    return bare


def _copyright_notices(blocks: DomBlocks) -> Flags:
    notices = np.zeros(len(blocks), bool)
    for block in range(max(len(blocks) - 3, 0), len(blocks)):
        text = blocks.texts[block]
        notices[block] = len(text) <= _LONGEST_NOTICE and bool(_COPYRIGHT.search(text))
    return notices
