"""Find the containers of the main text, and keep what lies in them unless there is a reason to drop it.

The verdicts on single blocks say where the main text is. Taken alone, they leave holes in it.
"""

import numpy as np

from webmine.pages.content.block_features import Floats
from webmine.pages.content.furniture import Boxes
from webmine.pages.markup.blocks import Blocks
from webmine.pages.markup.dom import Flags
from webmine.pages.markup.marks import FURNITURE, Mark

_REASONS = FURNITURE | Mark.FORM | Mark.CONTROL | Mark.HIDDEN | Mark.NOSCRIPT
_DOUBT = 0.5  # what a rejected block counts for, beside an accepted one, in the choice of a container
_NOISY_NAME = -0.3  # a learned score
_MANY_LINKS = 0.25  # as a share of the text
_KEPT_OF_A_THREAD = 0.3
_MOST_CONTAINERS = 8

# In characters of prose.
_LONG = 10_000  # a container with this much is a document, whose lists of links are part of it
_SUBSTANTIAL = 1_000
_SHORTEST_ARTICLE = 300


def fill_containers(
    blocks: Blocks, boxes: Boxes, accepted: Flags, size: Floats, name_scores: Floats | None = None
) -> Flags:
    """The accepted blocks and those that belong with them.

    `size` has an entry for each block, and `name_scores` the learned score of each of `blocks.names`.
    """
    dom = blocks.dom
    linked = blocks.link_chars / np.maximum(blocks.chars, 1)
    kept = blocks.sum_under(blocks.chars * accepted)
    is_minor = 2 * kept < kept[0]  # a wrapper round the main text is no reason, whatever its name
    noise = blocks.under(is_minor & (boxes.marks & _REASONS.value > 0)) | _comments(blocks, boxes, accepted)
    odd = is_minor & _oddly_named(blocks, boxes, name_scores)
    doubtful = (linked > 0.5) | blocks.under(odd)
    noise |= blocks.under(odd & (dom.link_lengths() > _MANY_LINKS * dom.text_lengths()))
    prose = size * (1 - linked) * ~noise
    gain = np.where(accepted, size, np.where(noise, -size, _DOUBT * size * (1 - 2 * linked)))
    added = np.zeros_like(accepted)
    for inside in _containers(blocks, gain):
        sound = ~doubtful[inside]
        if prose[inside].sum() >= _LONG:
            added[inside] = _body(accepted[inside], prose[inside]) | sound
        else:
            added[inside] = _body(accepted[inside], prose[inside] * sound) & sound
        added[inside] |= blocks.under(boxes.misnamed)[inside]
    content = _whole_tables(blocks, accepted | (added & ~noise))
    return accepted | _with_headings(blocks, content, ~noise)


def _comments(blocks: Blocks, boxes: Boxes, accepted: Flags) -> Flags:
    """Comments on an article are noise. Those of a thread are what the page is for."""
    comments = blocks.under(boxes.marks & Mark.COMMENT.value > 0)
    kept = blocks.chars * accepted
    is_article = kept @ ~comments >= _SHORTEST_ARTICLE
    return comments & (is_article and kept @ comments <= _KEPT_OF_A_THREAD * (blocks.chars @ comments))


def _oddly_named(blocks: Blocks, boxes: Boxes, name_scores: Floats | None) -> Flags:
    """The elements with the classes that noise has on other sites."""
    if name_scores is None:
        return np.zeros_like(boxes.whole)
    has_class = np.array([len(words) > 1 for words in blocks.names])
    is_odd = ((name_scores < _NOISY_NAME) & has_class)[blocks.name_of]
    return is_odd & boxes.whole & ~boxes.cleared & ~blocks.dom.has_tag(("dl", "table", "pre"))


def _containers(blocks: Blocks, gain: Floats) -> list[slice]:
    """The blocks of the element that gains most, and of others beside it that gain much."""
    gains = blocks.sum_under(gain)
    found: list[slice] = []
    while len(found) < _MOST_CONTAINERS:
        best = int(np.argmax(gains))
        if found and gains[best] < _SUBSTANTIAL:
            break
        found.append(slice(blocks.first[best], blocks.last[best]))
        gains[(blocks.first < blocks.last[best]) & (blocks.last > blocks.first[best])] = 0
    return found


def _body(accepted: Flags, prose: Floats) -> Flags:
    """All of a container but a short opening or end that was rejected, as bylines and tags are."""
    places = np.flatnonzero(accepted)
    body = np.ones(len(accepted), bool)
    for edge in (slice(places[0]), slice(places[-1] + 1, None)) if len(places) else (slice(None),):
        body[edge] = prose[edge].sum() >= _SUBSTANTIAL
    return body


def _whole_tables(blocks: Blocks, content: Flags) -> Flags:
    """A table of data that is mostly kept is kept with its header and every row."""
    if not (tables := blocks.dom.tables):
        return content
    chosen = np.zeros(len(blocks.first), bool)
    chosen[tables] = blocks.sum_under(blocks.chars * (2 * content - 1))[tables] > 0
    return content | (blocks.under(chosen) & ~blocks.marked(Mark.HIDDEN))


def _with_headings(blocks: Blocks, content: Flags, eligible: Flags) -> Flags:
    """A heading comes and goes with the text that it heads. The headline is in the title already."""
    heading = blocks.marked(Mark.HEADING)
    count = len(blocks)
    headed = np.minimum.accumulate(np.where(heading, count, np.arange(count))[::-1])[::-1]
    is_headline = blocks.marked(Mark.TITLE) & (content.cumsum() == 0)
    is_wanted = content | (eligible & ~is_headline & (headed - np.arange(count) <= 2))
    return np.where(heading, is_wanted & np.append(content, False)[headed], content)
