"""Boosted decision trees as plain arrays, evaluated with NumPy alone."""

from dataclasses import dataclass
from functools import cache, cached_property
from importlib import resources

import numpy as np
from numpy.typing import NDArray

_ROWS_AT_ONCE = _QUESTIONS_AT_ONCE = 256  # keeps the working arrays in the processor's cache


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
    def _questions(self) -> tuple[NDArray[np.intp], NDArray[np.float32], NDArray[np.intp]]:
        """The distinct features and thresholds, and for (nodes, trees) which of them each node asks."""
        thresholds, rank = np.unique(self.threshold.T.ravel(), return_inverse=True)
        keys = self.feature.T.ravel().astype(np.intp) * len(thresholds) + rank
        distinct, asked = np.unique(keys, return_inverse=True)
        feature, rank = np.divmod(distinct, len(thresholds))
        return feature, thresholds[rank, None], asked.reshape(self.feature.T.shape)

    def _sum_leaves(self, rows: NDArray[np.float32]) -> NDArray[np.float32]:
        """Rows are bits, eight to a byte: answering every question so is quicker than following each row."""
        count, width = self.leaf.shape
        feature, threshold, asked = self._questions
        columns = np.zeros((rows.shape[1], -(-len(rows) // 8) * 8), np.float32)
        columns[:, : len(rows)] = rows.T
        is_above = np.empty((len(feature), columns.shape[1]), bool)
        for start in range(0, len(feature), _QUESTIONS_AT_ONCE):
            some = slice(start, start + _QUESTIONS_AT_ONCE)
            np.greater(columns.take(feature[some], axis=0), threshold[some], out=is_above[some])
        answers = np.packbits(is_above).reshape(len(feature), -1)
        goes_right = answers.take(asked, axis=0)
        reaches = np.full_like(goes_right[:1], 255)  # (nodes of one level, trees, rows)
        place = np.zeros(count * columns.shape[1], np.min_scalar_type(width - 1))
        while (nodes := len(reaches)) < width:
            below = np.empty((2 * nodes, *reaches.shape[1:]), np.uint8)
            right = np.bitwise_and(reaches, goes_right[nodes : 2 * nodes], out=below[1::2])
            place += place + np.unpackbits(np.bitwise_or.reduce(right))
            if 2 * nodes < width:
                np.bitwise_xor(reaches, right, out=below[::2])
            reaches = below
        leaves = place.reshape(count, -1) + np.arange(0, count * width, width)[:, None]
        return self.leaf.take(leaves).sum(axis=0)[: len(rows)]


@cache
def load_arrays(name: str) -> dict[str, NDArray]:
    """The arrays of the bundled file models/NAME.npz."""
    with (resources.files("webmine.pages") / "models" / f"{name}.npz").open("rb") as file:
        return dict(np.load(file, allow_pickle=False))


@cache
def load_trees(name: str) -> Trees:
    arrays = load_arrays(name)
    return Trees(arrays["feature"], arrays["threshold"], arrays["leaf"], float(arrays["bias"]))
