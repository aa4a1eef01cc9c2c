"""Boosted decision trees as plain arrays, evaluated with NumPy alone."""

from dataclasses import dataclass
from functools import cache, cached_property
from importlib import resources

import numpy as np
from numpy.typing import NDArray

_ROWS_AT_ONCE = 256  # keeps the working arrays in the processor's cache


@dataclass(frozen=True)
class Trees:
    """Complete binary trees of one depth, each stored as a heap: node n has children 2n and 2n + 1.

    `feature` and `threshold` are (trees, 2**depth), with the root in column 1 and column 0 unused.
    A row goes right when its feature is above the threshold. `leaf` has the same shape.
    """

    feature: NDArray[np.int16]
    threshold: NDArray[np.float32]
    leaf: NDArray[np.float32]
    bias: float

    def score(self, rows: NDArray) -> NDArray[np.float32]:
        """For finite (rows, features), a regressor's prediction or a classifier's log-odds."""
        rows = np.asarray(rows, np.float32)
        scores = np.empty(len(rows), np.float32)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            scores[start : start + _ROWS_AT_ONCE] = self._sum_leaves(rows[start : start + _ROWS_AT_ONCE])
        return scores + np.float32(self.bias)

    def probability(self, rows: NDArray) -> NDArray[np.float32]:
        return 0.5 + 0.5 * np.tanh(0.5 * self.score(rows))

    @cached_property
    def _heap(self) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        """Features and thresholds of all the trees as one heap, whose roots begin at the number of trees."""
        edges = 2 ** np.arange(self.leaf.shape[1].bit_length() - 1)
        feature, threshold = (
            np.concatenate(np.hsplit(each, edges), axis=None) for each in (self.feature, self.threshold)
        )
        return feature.astype(np.intp), threshold.astype(np.float32)

    def _sum_leaves(self, rows: NDArray[np.float32]) -> NDArray[np.float32]:
        """Every row goes down every tree at once, a level at a time."""
        (count, width), (feature, threshold), columns = (
            self.leaf.shape,
            self._heap,
            np.ascontiguousarray(rows.T),
        )
        starts, places = feature * len(rows), np.arange(len(rows))
        goes_right = columns.take(feature[count : 2 * count], axis=0) > threshold[count : 2 * count, None]
        nodes = np.arange(2 * count, 4 * count, 2)[:, None] + goes_right
        for _ in range(width.bit_length() - 2):
            asked = starts.take(nodes)
            asked += places
            goes_right = columns.take(asked) > threshold.take(nodes)
            nodes += nodes
            nodes += goes_right
        return self.leaf.take(nodes - count * width).sum(axis=0)


@cache
def load_arrays(name: str) -> dict[str, NDArray]:
    """The arrays of the bundled file models/NAME.npz."""
    with (resources.files("webmine.pages") / "models" / f"{name}.npz").open("rb") as file:
        return dict(np.load(file, allow_pickle=False))


@cache
def load_trees(name: str) -> Trees:
    arrays = load_arrays(name)
    return Trees(arrays["feature"], arrays["threshold"], arrays["leaf"], float(arrays["bias"]))
