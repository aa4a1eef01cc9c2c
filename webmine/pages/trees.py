"""Boosted decision trees as plain arrays, evaluated with NumPy alone."""

from dataclasses import dataclass
from functools import cache
from importlib import resources

import numpy as np
from numpy.typing import NDArray

_ROWS_AT_ONCE = 256  # keeps the working arrays in the processor's cache


@dataclass(frozen=True, slots=True)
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
        rows = np.ascontiguousarray(rows, np.float32)
        scores = np.empty(len(rows), np.float32)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            scores[start : start + _ROWS_AT_ONCE] = self._sum_leaves(rows[start : start + _ROWS_AT_ONCE])
        return scores + np.float32(self.bias)

    def probability(self, rows: NDArray) -> NDArray[np.float32]:
        return 0.5 + 0.5 * np.tanh(0.5 * self.score(rows))

    def _sum_leaves(self, rows: NDArray[np.float32]) -> NDArray[np.float32]:
        count, width = self.leaf.shape
        tree_start = np.arange(count) * width
        row_start = np.arange(len(rows))[:, None] * rows.shape[1]
        node = 2 + (rows[:, self.feature[:, 1]] > self.threshold[:, 1])
        for _ in range(width.bit_length() - 2):
            at = node + tree_start
            node += node + (rows.take(self.feature.take(at) + row_start) > self.threshold.take(at))
        return self.leaf.take(node + (tree_start - width)).sum(axis=1)


@cache
def load_arrays(name: str) -> dict[str, NDArray]:
    """The arrays of the bundled file models/NAME.npz."""
    with (resources.files("webmine.pages") / "models" / f"{name}.npz").open("rb") as file:
        return dict(np.load(file, allow_pickle=False))


@cache
def load_trees(name: str) -> Trees:
    arrays = load_arrays(name)
    return Trees(arrays["feature"], arrays["threshold"], arrays["leaf"], float(arrays["bias"]))
