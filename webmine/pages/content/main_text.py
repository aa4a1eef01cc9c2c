"""Tell the content blocks of a page from its noise."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from webmine.pages.content.block_features import Floats, Shape, measure_shape, side_by_side, word_features
from webmine.pages.content.containers import fill_containers
from webmine.pages.content.context_features import context_features
from webmine.pages.content.furniture import find_boxes
from webmine.pages.content.plain import is_plain, plain_content
from webmine.pages.content.word_weights import WordWeights, load_word_weights
from webmine.pages.markup.blocks import Blocks
from webmine.pages.markup.dom import Flags
from webmine.pages.markup.marks import FURNITURE, Mark
from webmine.pages.metadata.head import Head
from webmine.pages.trees import Trees, load_trees

_LIKELY_CONTENT = 0.42  # the best threshold for F1 is about half the F1 that is reached
_SHARE_OF_THE_BEST = 0.7  # where nothing is likely, the likeliest blocks are the main text
_BEYOND_DOUBT = 0.05  # context does not overturn a verdict this near to 0 or 1, as most verdicts are
_STRAY_BLOCKS = 2


class TextRoles(NamedTuple):
    """One entry a text of the Dom. A text may be neither."""

    content: Flags
    furniture: Flags  # noise that the markup also calls a menu, a sidebar, a footer or the like


@dataclass(frozen=True, slots=True)
class ContentModel:
    names: WordWeights
    openings: WordWeights
    alone: Trees  # judges each block
    in_context: Trees  # judges a doubtful one again, knowing the verdicts on the others

    def probabilities(self, shape: Shape, name_scores: Floats) -> Floats:
        rows = _rows(shape, name_scores, self.openings)
        likely = self.alone.probability(rows)
        doubtful = np.flatnonzero((likely > _BEYOND_DOUBT * likely.max()) & (likely < 1 - _BEYOND_DOUBT))
        context = context_features(shape, likely)
        likely[doubtful] = self.in_context.probability(np.hstack([rows[doubtful], context[doubtful]]))
        return likely


def block_rows(shape: Shape, names: WordWeights, openings: WordWeights) -> Floats:
    return _rows(shape, names.score(shape.wording.names), openings)


def _rows(shape: Shape, name_scores: Floats, openings: WordWeights) -> Floats:
    scores = name_scores, openings.score(shape.wording.openings)
    return side_by_side([shape.features, word_features(shape, *scores)])


def with_context(shape: Shape, rows: Floats, alone: Trees) -> Floats:
    return side_by_side([rows, context_features(shape, alone.probability(rows))])


@cache
def bundled_model() -> ContentModel:
    return ContentModel(
        load_word_weights("main_text_names"),
        load_word_weights("main_text_openings"),
        load_trees("main_text_alone"),
        load_trees("main_text_in_context"),
    )


def find_content(blocks: Blocks, head: Head, model: ContentModel | None = None) -> Flags:
    """For each block, whether it is main text. At least one is."""
    boxes = find_boxes(blocks)
    if is_plain(blocks):
        return fill_containers(blocks, boxes, plain_content(blocks, boxes), blocks.chars.astype(float))
    model, shape = model or bundled_model(), measure_shape(blocks, head)
    name_scores = model.names.score(blocks.names)
    accepted = _accepted(blocks, model.probabilities(shape, name_scores))
    return fill_containers(blocks, boxes, accepted, shape.size, name_scores)


def _accepted(blocks: Blocks, likely: Floats) -> Flags:
    content = likely >= min(_LIKELY_CONTENT, _SHARE_OF_THE_BEST * likely.max())
    # Many hidden blocks are tabs, or answers that a click unfolds. A stray one is not meant to be read.
    hidden = content & blocks.marked(Mark.HIDDEN)
    if np.count_nonzero(hidden) <= _STRAY_BLOCKS and 2 * blocks.chars @ hidden < blocks.chars @ content:
        content &= ~hidden
    return content | _is_preformatted_document(blocks)


def text_roles(blocks: Blocks, content: Flags) -> TextRoles:
    texts = blocks.end - blocks.start
    return TextRoles(content.repeat(texts), (blocks.marked(FURNITURE) & ~content).repeat(texts))


def _is_preformatted_document(blocks: Blocks) -> Flags:
    """Some archives serve a whole document in one <pre> or <textarea>."""
    return blocks.dom.preformatted[blocks.start] & (2 * blocks.chars > blocks.chars.sum())
