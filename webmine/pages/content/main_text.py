"""Tell the content blocks of a page from its noise."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from webmine.pages.content.block_features import Floats, Shape, measure_shape, word_features
from webmine.pages.content.context_features import context_features
from webmine.pages.content.plain import is_plain, plain_content
from webmine.pages.content.word_weights import WordWeights, load_word_weights
from webmine.pages.markup.blocks import Blocks
from webmine.pages.markup.dom import Flags
from webmine.pages.markup.marks import FURNITURE, Mark
from webmine.pages.markup.metadata import Head
from webmine.pages.trees import Trees, load_trees

_LIKELY_CONTENT = 0.42  # F1 is highest at about half of itself
_SHARE_OF_THE_BEST = 0.7  # where nothing is likely, the likeliest blocks are the main text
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
    in_context: Trees  # judges it again, knowing the verdicts on the others

    def probabilities(self, shape: Shape) -> Floats:
        rows = block_rows(shape, self.names, self.openings)
        return self.in_context.probability(with_context(shape, rows, self.alone))


def block_rows(shape: Shape, names: WordWeights, openings: WordWeights) -> Floats:
    scores = names.score(shape.wording.names), openings.score(shape.wording.openings)
    return np.hstack([shape.features, word_features(shape, *scores)], dtype=np.float32)


def with_context(shape: Shape, rows: Floats, alone: Trees) -> Floats:
    return np.hstack([rows, context_features(shape, alone.probability(rows))], dtype=np.float32)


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
    if is_plain(blocks):
        return plain_content(blocks)
    likely = (model or bundled_model()).probabilities(measure_shape(blocks, head))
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
