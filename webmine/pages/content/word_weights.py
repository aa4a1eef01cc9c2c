"""Learned weights for the words that name elements and for the words that open blocks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, repeat

import numpy as np
from numpy.typing import NDArray

from webmine.pages.markup.blocks import Blocks
from webmine.pages.markup.dom import Ints
from webmine.pages.trees import load_arrays

_OPENING = 60  # characters
_DIGITS_ALIKE = bytes.maketrans(b"123456789", b"0" * 9)


@dataclass(slots=True)
class Wording:
    """The words of a page that have weights, and how the names of elements reach the blocks inside."""

    names: list[tuple[str, ...]]
    name_of: Ints  # for each element
    strength: NDArray[np.floating]  # for each element: how much its names count
    parent: Ints
    holder: Ints  # for each block, its element
    openings: list[list[str]]  # for each block


def read_wording(blocks: Blocks) -> Wording:
    lengths = blocks.dom.text_lengths()
    strength = np.minimum(1, 4 * (1 - lengths / lengths[0]))  # a wrapper round everything tells nothing apart
    openings = _opening_words(blocks.texts)
    return Wording(blocks.names, blocks.name_of, strength, blocks.dom.parent, blocks.holder, openings)


@dataclass(frozen=True, slots=True)
class WordWeights:
    weights: dict[str, float]

    def score(self, groups: Sequence[Sequence[str]]) -> NDArray[np.float64]:
        """For each group of words, their summed weights over the root of their number."""
        sizes = np.fromiter(map(len, groups), np.intp, len(groups))
        weights = np.fromiter(map(self.weights.get, chain.from_iterable(groups), repeat(0.0)), float)
        sums = np.bincount(np.arange(len(groups)).repeat(sizes), weights, len(groups))
        return sums / np.sqrt(np.maximum(sizes, 1))


@cache
def load_word_weights(name: str) -> WordWeights:
    arrays = load_arrays(name)
    return WordWeights(dict(zip(arrays["words"].tolist(), arrays["weights"].tolist(), strict=True)))


def _opening_words(texts: list[str]) -> list[list[str]]:
    """How each text begins. Punctuation stays on the words, because "tags:" says more than "tags"."""
    openings = "\0".join([text[:_OPENING] for text in texts]).lower()
    return list(map(str.split, openings.encode().translate(_DIGITS_ALIKE).decode().split("\0")))
