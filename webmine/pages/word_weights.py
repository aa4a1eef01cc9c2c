"""Linear models over words, which the readers of main text and of metadata share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from webmine.pages.trees import load_arrays


@dataclass(frozen=True, slots=True)
class WordWeights:
    weights: dict[str, float]

    def score(self, groups: Sequence[Sequence[str]]) -> NDArray[np.float64]:
        """For each group of words, their summed weights over the root of their number."""
        weight, zeros = self.weights.get, repeat(0.0)
        return np.array([sum(map(weight, words, zeros)) / (len(words) or 1) ** 0.5 for words in groups])


@cache
def load_word_weights(name: str) -> WordWeights:
    arrays = load_arrays(name)
    return WordWeights(dict(zip(arrays["words"].tolist(), arrays["weights"].tolist(), strict=True)))
