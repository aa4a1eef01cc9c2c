"""Which categories and values occur together more, or less, than chance allows."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import hypergeom

SIGNIFICANCE = 0.05
MIN_DOCUMENTS = 3  # of a value; with fewer, a test only makes the correction harsher for the others
_SURPRISING = 1.0  # standard deviations


@dataclass(frozen=True)
class Correlation:
    category: str
    value: str
    count: int  # documents with both
    expected: float  # if the two were independent
    lift: float  # count / expected
    p: float  # corrected for the number of comparisons

    @property
    def significant(self) -> bool:
        return self.p < SIGNIFICANCE


def correlate(categories: Sequence[str], values: Sequence[Collection[str]]) -> tuple[list[Correlation], int]:
    """Test each category against each value. A document has one category and any distinct values.

    Returns the pairs that stray a standard deviation or more from what is expected, the most significant
    first, and the number of comparisons. The test is Fisher's exact one, with its tail doubled.
    """
    import pandas as pd  # trends need only the tests below

    documents = pd.DataFrame({"category": categories, "value": values}, dtype=object)
    total, sizes = len(documents), documents.category.value_counts()
    uses = documents.explode("value")
    holders = uses.value.value_counts().loc[lambda counts: counts.between(MIN_DOCUMENTS, total - 1)]
    if holders.empty or len(sizes) < 2:
        return [], 0
    table = uses[uses.value.isin(holders.index)].groupby(["category", "value"]).size()
    every_pair = pd.MultiIndex.from_product([sorted(sizes.index), sorted(holders.index)], names=uses.columns)
    pairs = table.reindex(every_pair, fill_value=0).reset_index(name="found")
    drawn, marked = pairs.category.map(sizes), pairs.value.map(holders)
    pairs["expected"] = drawn * marked / total
    pairs["lift"] = pairs.found / pairs.expected
    deviation = np.sqrt(pairs.expected * (1 - drawn / total) * (1 - marked / total))
    strays = (pairs.found - pairs.expected).abs() >= _SURPRISING * deviation
    tails = tail_chance(pairs.found[strays].values, drawn[strays].values, marked[strays].values, total)
    links = pairs[strays].assign(p=holm(2 * tails, len(pairs)))
    links = links.iloc[np.lexsort((-links.lift, tails))]
    return [Correlation(*row) for row in links.itertuples(index=False)], len(pairs)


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
