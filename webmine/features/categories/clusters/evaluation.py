"""How good a clustering is: against true labels where there are some, and by its own shape.

scikit-learn has these measures, and the tests compare with it. But importing them would add two CPU seconds
and 125 MB to the close of a small crawl, and its silhouette compares all pairs of documents.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from webmine.features.categories.clusters import MEASURES, WEIGHTINGS
from webmine.features.categories.clusters.clustering import cluster
from webmine.features.categories.clusters.kmeans import centroids, kmeans, membership, ratio, renumber
from webmine.features.categories.clusters.vectors import (
    Corpus,
    count_known_terms,
    document_frequencies,
    weigh,
)

SAMPLE_DOCUMENTS = 2500
_SAMPLE_ENTRIES = 400_000
_STABILITY_RUNS = 3
_STABILITY_SHARE = 0.8


def evaluate(
    corpus: Corpus, labels: ArrayLike, truth: Sequence[str | None], *, seed: int = 0
) -> dict[str, Any]:
    """Judge a clustering, and the twelve plain k-means with as many clusters.

    `truth` has a class for each document, or None or "" where that is unknown.
    """
    (present, numbers), classes = renumber(labels), _number_classes(truth)
    rows = _sample(corpus, classes, np.random.default_rng(seed))
    sample, k = corpus.subset(rows), len(present)
    return {
        "documents": len(corpus),
        "labelled": int(np.count_nonzero(classes >= 0)),
        "classes": int(classes.max(initial=-1)) + 1,
        "k": k,
        "sampled": len(rows),  # the documents behind `table` and `stability`
        "agreement": _agreement(numbers, classes),
        "silhouette": silhouette(corpus.vectors, numbers),
        "stability": stability(sample.vectors, k, seed=seed),
        "table": list(_table(sample, k, classes[rows], seed)) if k > 1 else [],
    }


def agreement(labels: ArrayLike, truth: Sequence[str | None]) -> dict[str, float] | None:
    """Entropy, purity and NMI of the documents with a cluster and a class; None without two classes."""
    return _agreement(renumber(labels)[1], _number_classes(truth))


def label_overlap(corpus: Corpus, truth: Sequence[str | None]) -> float:
    """Of the documents with a class, the share that hold all the terms of its name."""
    names = zip((name or "" for name in truth), corpus.languages.tolist(), strict=True)
    named = count_known_terms(names, corpus.stems, corpus.stock, {}).counts
    wanted, held = np.diff(named.indptr), np.diff(named.multiply(corpus.counts).tocsr().indptr)
    return np.count_nonzero((wanted > 0) & (held == wanted)) / max(sum(map(bool, truth)), 1)


def silhouette(vectors: sparse.csr_array, labels: np.ndarray) -> float | None:
    """The mean silhouette of unit rows under cosine distance, exactly, in linear time."""
    present, numbers = renumber(labels)
    if len(present) < 2:
        return None
    vectors, numbers = vectors[numbers >= 0], numbers[numbers >= 0]
    rows, sizes = np.arange(len(numbers)), np.bincount(numbers)[numbers]
    cosines = (vectors @ centroids(vectors, numbers).T).astype(float)  # the mean over each cluster
    itself = np.diff(vectors.indptr) > 0
    within = 1 - ratio(cosines[rows, numbers] * sizes - itself, sizes - 1)
    cosines[rows, numbers] = -np.inf
    between = 1 - cosines.max(axis=1)
    widths = ratio(between - within, np.maximum(within, between).round(5))
    return float(np.where(sizes > 1, widths, 0).mean().clip(-1, 1))


def stability(vectors: sparse.csr_array, k: int, *, seed: int = 0) -> float | None:
    """The mean adjusted Rand index between clusterings of different four fifths of the documents."""
    documents = vectors.shape[0]
    size = int(_STABILITY_SHARE * documents)
    if not 1 < k < size:
        return None
    random = np.random.default_rng(seed)
    runs = np.full((_STABILITY_RUNS, documents), -1)
    for run, labels in enumerate(runs):
        rows = np.sort(random.choice(documents, size, replace=False))
        labels[rows] = cluster(vectors[rows], k, seed=seed + run)
    return float(np.mean([_adjusted_rand(runs[run - 1], runs[run]) for run in range(_STABILITY_RUNS)]))


def _number_classes(truth: Sequence[str | None]) -> np.ndarray:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) if name else -1 for name in truth], np.intp)


def _sample(corpus: Corpus, classes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A bounded sample, fewer where documents are long, in which those with a class come first."""
    order = np.lexsort((random.random(len(corpus)), classes < 0))[:SAMPLE_DOCUMENTS]
    entries = np.cumsum(np.diff(corpus.counts.indptr)[order])
    return np.sort(order[entries <= _SAMPLE_ENTRIES])


def _table(corpus: Corpus, k: int, classes: np.ndarray, seed: int) -> Iterator[dict[str, Any]]:
    counts = corpus.counts[:, document_frequencies(corpus.counts) > 0]
    for weighting in WEIGHTINGS:
        for measure in MEASURES:
            labels = kmeans(weigh(counts, weighting), k, measure, seed=seed, starts=2)
            scores = {
                "agreement": _agreement(labels, classes),
                "silhouette": silhouette(corpus.vectors, labels),
            }
            yield {"weighting": weighting, "measure": measure, **scores}


def _contingency(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return (membership(first) @ membership(second).T).toarray().astype(float)


def _agreement(labels: np.ndarray, classes: np.ndarray) -> dict[str, float] | None:
    table = _contingency(labels, classes)
    class_count = np.count_nonzero(table.sum(axis=0))
    if class_count < 2:
        return None
    from scipy.special import entr  # slow to import, and only labelled pages need it

    shares = table / table.sum()
    of_clusters, of_classes = entr(shares.sum(axis=1)).sum(), entr(shares.sum(axis=0)).sum()
    remaining = entr(shares).sum() - of_clusters
    return {
        "entropy": float(np.clip(remaining / np.log(class_count), 0, 1)),
        "purity": float(table.max(axis=1).sum() / table.sum()),
        "nmi": float(np.clip(2 * (of_classes - remaining) / (of_clusters + of_classes), 0, 1)),
    }


def _adjusted_rand(first: np.ndarray, second: np.ndarray) -> float:
    def pairs(sizes: np.ndarray) -> float:
        return float((sizes * (sizes - 1)).sum() / 2)

    table = _contingency(first, second)
    in_first, in_second = pairs(table.sum(axis=1)), pairs(table.sum(axis=0))
    expected = in_first * in_second / max(pairs(table.sum()), 1)
    room = (in_first + in_second) / 2 - expected
    return (pairs(table) - expected) / room if room else 1.0
