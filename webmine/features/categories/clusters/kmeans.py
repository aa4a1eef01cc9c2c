"""Generalised k-means: a centre is the mean of its documents, and a document joins the most similar one.

scikit-learn's knows only Euclidean distance, and takes longer to import than a small collection to cluster.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

Rows: TypeAlias = sparse.csr_array | np.ndarray


class Similarity:
    """Compares fixed documents with dense centres. Higher is always more alike."""

    def __init__(self, vectors: Rows, measure: str) -> None:
        self.vectors, self._measure = vectors, measure
        self._squares = (vectors**2).sum(axis=1)[:, None]
        self._sums = vectors.sum(axis=1)[:, None]

    def to(self, centres: np.ndarray) -> np.ndarray:
        """Documents x centres. Euclidean is minus the squared distance; an undefined ratio is 0."""
        dots = self.vectors @ centres.T
        own, other = self._squares, np.einsum("ij,ij->i", centres, centres)
        if self._measure == "euclidean":
            return -(own + other - 2 * dots).clip(0)
        if self._measure == "jaccard":
            return ratio(dots, own + other - dots)
        if self._measure == "pearson":  # centring by algebra keeps the documents sparse
            terms, sums = max(centres.shape[1], 1), centres.sum(axis=1)
            dots = dots - self._sums * sums / terms
            own, other = _spread(own, self._sums, terms), _spread(other, sums, terms)
        return ratio(dots, np.sqrt(own * other))


def kmeans(vectors: Rows, k: int, measure: str = "cosine", *, seed: int = 0, starts: int = 3) -> np.ndarray:
    """A cluster number for each row, from the best of several starts. No cluster is empty."""
    documents = vectors.shape[0]
    k = min(k, documents)
    similarity, random = Similarity(vectors, measure), np.random.default_rng(seed)
    if k <= 1:
        return np.zeros(documents, np.intp)
    runs = (improve(similarity, _first_labels(similarity, k, random)) for _ in range(starts))
    return by_size(max(runs, key=lambda run: run[1])[0])


def improve(similarity: Similarity, labels: np.ndarray, rounds: int = 30) -> tuple[np.ndarray, float]:
    """Lloyd's rounds from a labelling. Returns the labels and their summed similarity."""
    for _ in range(rounds):
        scores = similarity.to(centroids(similarity.vectors, labels))
        labels, previous = assign(scores), labels
        if np.count_nonzero(labels != previous) <= len(labels) // 1000:
            break
    return labels, float(scores[np.arange(len(labels)), labels].sum())


def assign(scores: np.ndarray) -> np.ndarray:
    """The best column of each row. A column left empty takes the row that fits its own worst."""
    labels = scores.argmax(axis=1)
    sizes = np.bincount(labels, minlength=scores.shape[1])
    for empty in np.flatnonzero(sizes == 0):
        misfit = np.where(sizes[labels] > 1, scores.max(axis=1), np.inf).argmin()
        sizes[labels[misfit]] -= 1
        labels[misfit], sizes[empty] = empty, 1
    return labels


def membership(labels: np.ndarray) -> sparse.csr_array:
    """Clusters x documents, 1 where the document belongs. A negative label belongs nowhere."""
    rows = np.flatnonzero(labels >= 0).astype(np.int32)
    places = (labels[rows].astype(np.int32), rows)
    shape = (labels.max(initial=-1) + 1, len(labels))
    return sparse.csr_array((np.ones(len(rows), np.float32), places), shape=shape)


def centroids(vectors: Rows, labels: np.ndarray) -> np.ndarray:
    """The mean vector of each cluster, dense: clusters x terms."""
    members = membership(labels)
    return _dense(members @ vectors) / members.sum(axis=1).clip(1)[:, None]


def renumber(labels: ArrayLike) -> tuple[list[int], np.ndarray]:
    """The labels that occur, and each document's place among them, or -1."""
    given = np.asarray(labels, dtype=np.int64)
    present = np.unique(given[given >= 0])
    return present.tolist(), np.where(given >= 0, np.searchsorted(present, given), -1)


def by_size(labels: np.ndarray) -> np.ndarray:
    """Number clusters from 0, largest first; of equal ones, the one with the earliest document."""
    _, firsts, numbers, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    return np.argsort(np.lexsort((firsts, -sizes)))[numbers]


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """Divide, with 0 where the divisor is not positive."""
    return np.divide(above, below, out=np.zeros_like(above), where=below > 0)


def unit(rows: np.ndarray) -> np.ndarray:
    return ratio(rows, np.linalg.norm(rows, axis=1, keepdims=True))


def _dense(rows: Rows) -> np.ndarray:
    return rows if isinstance(rows, np.ndarray) else rows.toarray()


def _spread(squares: np.ndarray, sums: np.ndarray, terms: int) -> np.ndarray:
    spread = squares - sums**2 / terms
    return np.where(spread > 1e-6 * squares, spread, 0)  # what is left of a constant vector is rounding


def _first_labels(similarity: Similarity, k: int, random: np.random.Generator) -> np.ndarray:
    """Group around k documents, each drawn with preference for those unlike the earlier ones."""
    vectors = similarity.vectors
    worded = np.ones(len(vectors), bool) if isinstance(vectors, np.ndarray) else np.diff(vectors.indptr) > 0
    chances, nearest, columns = worded.astype(float), np.full(len(worded), -np.inf), []
    for _ in range(k):
        row = random.choice(len(chances), p=chances / chances.sum() if chances.any() else None)
        columns.append(similarity.to(_dense(vectors[[row]]))[:, 0])
        nearest = np.maximum(nearest, columns[-1])
        chances = worded * (nearest.max() - nearest) ** 2
    return assign(np.column_stack(columns))
