"""Linear models over words, which the readers of main text and of metadata share."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from webmine.pages.trees import load_arrays


@dataclass(frozen=True)
class WordWeights:
    weights: dict[str, float]

    def score(self, groups: Sequence[Sequence[str]]) -> NDArray[np.float64]:
        """For each group of words, their summed weights over the root of their number."""
        sizes = np.fromiter(map(len, groups), np.intp, len(groups))
        weights = self.vector.take(self.places(chain.from_iterable(groups)))
        sums = np.bincount(np.arange(len(groups)).repeat(sizes), weights, len(groups))
        return sums / np.sqrt(np.maximum(sizes, 1))

    def places(self, words: Iterable[str]) -> NDArray[np.intp]:
        """Of the words in `vector`, which has a 0 first for the unknown ones."""
        hashes, places = self._by_hash
        wanted = np.frombuffer(array("q", [*map(hash, words)]), np.int64)
        found = hashes[:-1].searchsorted(wanted)
        return places.take(found) * (hashes.take(found) == wanted)

    @cached_property
    def vector(self) -> NDArray[np.float64]:
        return np.array([0.0, *self.weights.values()])

    @cached_property
    def _by_hash(self) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
        """Unlike a dictionary of thousands of strings, these stay in the processor's cache."""
        hashes = np.fromiter(map(hash, [None, *self.weights]), np.int64)
        places = hashes.argsort()
        return hashes[places], places


@cache
def load_word_weights(name: str) -> WordWeights:
    arrays = load_arrays(name)
    return WordWeights(dict(zip(arrays["words"].tolist(), arrays["weights"].tolist(), strict=True)))
