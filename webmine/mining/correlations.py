"""Which categories and values occur together more, or less, than chance allows."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import hypergeom

SIGNIFICANCE = 0.05
MIN_DOCUMENTS = 3  # of a value; with fewer, a test only makes the correction harsher for the others
_SURPRISING = 1.0  # standard deviations


@dataclass(frozen=True)
class Link:
    category: str
    value: str
    count: int  # documents with both
    expected: float  # if the two were independent
    lift: float  # count / expected
    p: float  # corrected for the number of comparisons

    @property
    def significant(self) -> bool:
        return self.p < SIGNIFICANCE


def correlate(categories: Sequence[str], values: Sequence[Collection[str]]) -> tuple[list[Link], int]:
    """Test each category against each value. A document has one category and any distinct values.

    Returns the pairs that stray a standard deviation or more from what is expected, the most significant
    first, and the number of comparisons. The test is Fisher's exact one, with its tail doubled.
    """
    total, by_category = len(categories), Counter(categories)
    spread = Counter(value for own in values for value in own)
    tested = sorted(value for value, count in spread.items() if MIN_DOCUMENTS <= count < total)
    if not tested or len(by_category) < 2:
        return [], 0
    names = sorted(by_category)
    row_of, column_of = ({name: place for place, name in enumerate(side)} for side in (names, tested))
    table = np.zeros((len(names), len(tested)), int)
    for category, own in zip(categories, values, strict=True):
        table[row_of[category], [column_of[value] for value in own if value in column_of]] += 1
    sizes = np.array([by_category[name] for name in names])[:, None]
    holders = np.array([spread[value] for value in tested])
    expected = sizes * holders / total
    deviation = np.sqrt(expected * (1 - sizes / total) * (1 - holders / total))
    rows, columns = np.nonzero(np.abs(table - expected) >= _SURPRISING * deviation)
    counts, chance = table[rows, columns], expected[rows, columns]
    tails = tail_chance(counts, sizes[rows, 0], holders[columns], total)
    corrected = holm(2 * tails, table.size)
    links = [
        Link(
            names[rows[i]],
            tested[columns[i]],
            int(counts[i]),
            float(chance[i]),
            float(counts[i] / chance[i]),
            float(corrected[i]),
        )
        for i in np.lexsort((-counts / chance, tails))
    ]
    return links, table.size


def tail_chance(
    counts: np.ndarray, drawn: np.ndarray, marked: np.ndarray, total: np.ndarray | int
) -> np.ndarray:
    """The chance of a count as far from the expected one, on its side, among `drawn` of `total`."""
    cases, places = np.unique(
        np.column_stack(np.broadcast_arrays(counts, drawn, marked, total)), axis=0, return_inverse=True
    )
    count, sample, holders, everything = cases.T
    is_above = count * everything > sample * holders
    # Few marked ones in the sample are many unmarked ones, so the upper tail serves for both sides.
    count, holders = (
        np.where(is_above, count, sample - count),
        np.where(is_above, holders, everything - holders),
    )
    return hypergeom.sf(count - 1, everything, holders, sample)[places]


def holm(chances: np.ndarray, comparisons: int) -> np.ndarray:
    """Holm's correction, which holds however the tests depend on each other. Tests not given count as 1."""
    order = np.argsort(chances, kind="stable")
    corrected = np.empty(len(chances))
    corrected[order] = np.maximum.accumulate(chances[order] * (comparisons - np.arange(len(chances))))
    return corrected.clip(0, 1)
