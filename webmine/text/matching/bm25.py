"""Okapi BM25, with the constants that SQLite's FTS5 fixes."""

import math

K1, B = 1.2, 0.75


def rarity(holders: int, total: int) -> float:
    """Return the weight of a term that `holders` of `total` texts have."""
    return max(math.log((max(total - holders, 0) + 0.5) / (holders + 0.5)), 1e-6)


def saturation(count: int, length: float) -> float:
    """Return what `count` uses of a term are worth in a text that is `length` times as long as is usual."""
    return count * (K1 + 1) / (count + K1 * (1 - B + B * length))
