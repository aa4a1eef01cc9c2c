"""The default clustering: split too finely along a neighbour graph, merge down to k, then refine."""

from itertools import islice

import numpy as np
from scipy import sparse

from webmine.errors import InputError
from webmine.mining.kmeans import assign, by_size, centroids, checked_k, unit
from webmine.mining.refinement import mergers, polish, refine
from webmine.mining.spectral import embed, group_points, modularity, neighbour_graph

MAX_K = 1000
MAX_CHOSEN_K = 30
GRAPH_DOCUMENTS = 8000
_GRAPH_ENTRIES = 2_500_000
_NEIGHBOURS = 30
_MAX_DIMENSIONS = 100
_NEARLY_BEST = 0.98
_MIN_MODULARITY = 0.05
_MIN_SIZE_TO_POLISH = 30  # smaller clusters say too little about how often they use a word


def cluster(vectors: sparse.csr_array, k: int | None = None, *, seed: int = 0) -> np.ndarray:
    """A cluster number for each row of `Corpus.vectors`, from 0, largest cluster first.

    Identical documents stay together, so there are fewer than k clusters if fewer than k documents differ.
    Documents without terms join the largest cluster.
    """
    random = np.random.default_rng(seed)
    worded = np.flatnonzero(np.diff(vectors.indptr))
    originals, original_of = _distinct_rows(vectors, worded)
    if k is not None and (k := min(checked_k(k), len(originals))) > MAX_K:
        raise InputError(f"The number of clusters must be at most {MAX_K}.")
    labels = np.zeros(vectors.shape[0], np.intp)
    labels[worded] = by_size(_cluster_distinct(vectors[originals], k, random)[original_of])
    return labels


def _distinct_rows(vectors: sparse.csr_array, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One of each set of equal rows, and for every row the place of its own in that list."""
    shadows = vectors @ np.random.default_rng(0).standard_normal((vectors.shape[1], 3))
    _, firsts, places = np.unique(shadows[rows].round(4), axis=0, return_index=True, return_inverse=True)
    return rows[firsts], places.ravel()


def _cluster_distinct(vectors: sparse.csr_array, k: int | None, random: np.random.Generator) -> np.ndarray:
    documents = vectors.shape[0]
    if k == documents:
        return np.arange(documents)
    size = min(GRAPH_DOCUMENTS, _GRAPH_ENTRIES * documents // max(vectors.nnz, 1))
    size = max(size, 2 * (k or MAX_CHOSEN_K))
    sample = vectors if size >= documents else vectors[random.choice(documents, size, replace=False)]
    graph = None
    if k is None and documents >= 4:
        graph = neighbour_graph(sample, _neighbours(sample, 3))
        k = _choose_k(sample, graph, random)
    if k is None or k == 1:
        return np.zeros(documents, np.intp)
    if graph is None or _neighbours(sample, k) < _NEIGHBOURS:
        graph = neighbour_graph(sample, _neighbours(sample, k))
    labels = _best_start(sample, graph, k, random)
    if sample is not vectors:
        labels = refine(vectors, assign(vectors @ unit(centroids(sample, labels)).T), rounds=10)[0]
    return polish(vectors, labels, rounds=8) if documents >= _MIN_SIZE_TO_POLISH * k else labels


def _neighbours(vectors: sparse.csr_array, k: int) -> int:
    """Half of an average cluster, within limits."""
    return min(max(vectors.shape[0] // (2 * k), 2), _NEIGHBOURS, vectors.shape[0] - 1)


def _choose_k(vectors: sparse.csr_array, graph: sparse.csr_array, random: np.random.Generator) -> int:
    """The fewest clusters that divide the graph nearly as well as any number does."""
    most = min(MAX_CHOSEN_K, vectors.shape[0] // 2)
    pieces = _split(vectors, embed(graph, most, random), most, random)
    scores = np.array([modularity(graph, labels) for labels in mergers(vectors, pieces)])[::-1]
    if scores.max() < _MIN_MODULARITY:
        return 1
    return 1 + int(np.argmax(scores >= _NEARLY_BEST * scores.max()))


def _best_start(
    vectors: sparse.csr_array, graph: sparse.csr_array, k: int, random: np.random.Generator
) -> np.ndarray:
    """Try several degrees of splitting too finely, which finds subjects that k pieces would miss."""
    documents = vectors.shape[0]
    surpluses = [k // 2 + 1, k + 1, k + 4]
    if vectors.nnz * k < 5_000_000:  # cheap, and more starts matter most on small collections
        surpluses += [0, 1, 2, k, 2 * k + 4]
    counts = [min(k + min(surplus, 40), documents) for surplus in surpluses]
    points = embed(graph, min(max(counts), _MAX_DIMENSIONS), random)
    starts = []
    for count in counts:
        merged = next(islice(mergers(vectors, _split(vectors, points, count, random)), count - k, None))
        starts.append(refine(vectors, merged, rounds=20))
    return max(starts, key=lambda start: start[1])[0]


def _split(
    vectors: sparse.csr_array, points: np.ndarray, count: int, random: np.random.Generator
) -> np.ndarray:
    return refine(vectors, group_points(unit(points[:, :count]), count, random), rounds=2)[0]
