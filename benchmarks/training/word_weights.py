"""Learn the weights of words by logistic regression."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from webmine.pages.content.features import PageShape
from webmine.pages.word_weights import WordWeights

Groups = Sequence[Sequence[str]]


def vocabulary(groups_by_site: Iterable[tuple[str, Groups]], fewest_sites: int) -> dict[str, int]:
    """Number the words that enough sites use: a word of one site says nothing about the next."""
    sites = defaultdict(set)
    for site, groups in groups_by_site:
        for word in set().union(*groups):
            sites[word].add(site)
    common = sorted(word for word in sites if len(sites[word]) >= fewest_sites)
    return {word: column for column, word in enumerate(common)}


def bags(groups: Groups, columns: dict[str, int]) -> sparse.csr_array:
    """The matrix whose product with the weights is `WordWeights.score(groups)`."""
    cells = [
        (len(group) ** -0.5, row, columns[word])
        for row, group in enumerate(groups)
        for word in group
        if word in columns
    ]
    values, rows, places = np.array(cells).reshape(-1, 3).T
    return sparse.csr_array((values, (rows.astype(int), places.astype(int))), (len(groups), len(columns)))


def name_bags(shape: PageShape, blocks: NDArray, columns: dict[str, int]) -> sparse.csr_array:
    """For each of the blocks, the sum of the bags of all the elements around it."""
    rows, elements = [np.arange(len(blocks))], [shape.holder[blocks]]
    while (inner := elements[-1] > 0).any():
        rows.append(rows[-1][inner])
        elements.append(shape.parent[elements[-1][inner]])
    around = np.concatenate(elements)
    cells = shape.strength[around], (np.concatenate(rows), shape.name_of[around])
    return sparse.csr_array(cells, (len(blocks), len(shape.names))) @ bags(shape.names, columns)


def fit_weights(
    rows: sparse.csr_array,
    labels: NDArray,
    columns: dict[str, int],
    trust: float,
    weights: NDArray | None = None,
) -> WordWeights:
    """Columns of `rows` past the vocabulary's take up what the words should not have to explain."""
    model = LogisticRegression(C=trust, max_iter=500, tol=3e-4).fit(rows, labels, weights)
    return WordWeights(dict(zip(columns, model.coef_[0].round(3).tolist(), strict=False)))
