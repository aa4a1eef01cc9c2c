"""Raising the quality of a clustering: the summed lengths of its clusters' vector sums.

Every row must have length 1; quality then equals the summed cosines of the documents to their centres.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from webmine.features.categories.clusters.kmeans import membership
from webmine.features.categories.clusters.vectors import (
    inverse_document_frequencies,
    unit_rows,
    weigh,
    with_values,
)

_SMOOTHING = 0.35  # how much of the whole collection's wording is mixed into each cluster's


def refine(vectors: sparse.csr_array, labels: np.ndarray, rounds: int) -> tuple[np.ndarray, float]:
    """Move documents by their exact gain in quality. Returns the labels and their quality.

    Plain k-means counts a document's likeness to itself in favour of its present cluster, and so leaves
    small collections much as it found them.
    """
    sums = (membership(labels) @ vectors).toarray()
    for _ in range(rounds):
        movers, targets = _best_moves(vectors @ sums.T, _lengths(sums), labels)
        while len(movers):
            moved = labels.copy()
            moved[movers] = targets[movers]
            change = _transfer(labels[movers], moved[movers], len(sums)) @ vectors[movers]
            new_sums = sums + change.toarray()
            none_empty = np.bincount(moved, minlength=len(sums)).all()
            if none_empty and _lengths(new_sums).sum() > _lengths(sums).sum():
                labels, sums = moved, new_sums
                break
            movers = movers[: len(movers) // 2]  # moves that each gain alone can lose together
        if len(movers) <= len(labels) // 2000:
            break
    return labels, float(_lengths(sums).sum())


def mergers(vectors: sparse.csr_array, labels: np.ndarray) -> Iterator[np.ndarray]:
    """The labels as given, then after each joining of the two clusters whose union loses the least."""
    sums = membership(labels) @ vectors
    products = (sums @ sums.toarray().T).astype(float)
    yield labels
    while len(products) > 1:
        squares = products.diagonal().clip(0)
        joined = np.sqrt((squares[:, None] + squares + 2 * products).clip(0))
        losses = np.sqrt(squares)[:, None] + np.sqrt(squares) - joined
        np.fill_diagonal(losses, np.inf)
        kept, gone = sorted(divmod(int(losses.argmin()), len(losses)))
        products[kept] += products[gone]
        products[:, kept] += products[:, gone]
        products = np.delete(np.delete(products, gone, axis=0), gone, axis=1)
        labels = np.where(labels == gone, kept, labels - (labels > gone))
        yield labels


def polish(vectors: sparse.csr_array, labels: np.ndarray, rounds: int) -> np.ndarray:
    """Move each document to the cluster whose other documents predict its words best (naive Bayes).

    Rarity, by which cosines weigh a word, is a poor guide once it is known which clusters use that word.
    """
    counts = unit_rows(weigh(vectors, "tfidf", 1 / inverse_document_frequencies(vectors)))
    prior = _SMOOTHING * counts.sum(axis=0) / (int(labels.max()) + 1) + 1e-6
    for _ in range(rounds):
        sums = (membership(labels) @ counts).toarray() + prior
        scores = counts @ np.log(sums / sums.sum(axis=1, keepdims=True)).T
        for label, uses in enumerate(sums):  # a document is taken out of its own cluster
            own = counts[labels == label]
            logs = with_values(own, own.data * np.log((uses[own.indices] - own.data).clip(1e-6)))
            masses = own.sum(axis=1)
            scores[labels == label, label] = logs.sum(axis=1) - masses * np.log(uses.sum() - masses)
        moved = scores.argmax(axis=1)
        if (moved == labels).all() or not np.bincount(moved, minlength=len(sums)).all():
            break
        labels = moved
    return labels


def _best_moves(dots: np.ndarray, lengths: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The documents that gain by moving, greatest gain first, and the best cluster for every document."""
    rows = np.arange(len(labels))
    worth = np.sqrt(lengths**2 + 2 * dots + 1) - lengths
    own = lengths[labels]
    worth[rows, labels] = own - np.sqrt((own**2 - 2 * dots[rows, labels] + 1).clip(0))
    targets = worth.argmax(axis=1)
    gains = worth[rows, targets] - worth[rows, labels]
    movers = np.flatnonzero((gains > 1e-5) & (np.bincount(labels)[labels] > 1))
    return movers[np.argsort(-gains[movers], kind="stable")], targets


def _transfer(sources: np.ndarray, targets: np.ndarray, k: int) -> sparse.csr_array:
    """Clusters x movers: -1 where a document leaves, 1 where it arrives."""
    movers = np.arange(len(sources), dtype=np.int32)
    places = (np.r_[sources, targets].astype(np.int32), np.r_[movers, movers])
    signs = np.repeat(np.array([-1, 1], np.float32), len(movers))
    return sparse.csr_array((signs, places), shape=(k, len(movers)))


def _lengths(sums: np.ndarray) -> np.ndarray:
    return np.linalg.norm(sums, axis=1).astype(float)
