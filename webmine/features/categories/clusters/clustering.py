"""The default clustering: split too finely along a neighbour graph, merge down to k, then refine."""

from itertools import islice

import numpy as np
from scipy import sparse
from threadpoolctl import ThreadpoolController

from webmine.features.categories.clusters.kmeans import (
    assign,
    by_size,
    centroids,
    kmeans,
    membership,
    ratio,
    unit,
)
from webmine.features.categories.clusters.refinement import mergers, polish, refine
from webmine.features.categories.clusters.vectors import document_frequencies

MAX_CHOSEN_K = 30
GRAPH_DOCUMENTS = 8000
_GRAPH_ENTRIES = 2_500_000
_NEIGHBOURS = 30
_MAX_DIMENSIONS = 100
_BLOCK_ROWS = 512
_DENSE_SHARE = 0.03
_VERSION_COSINE = 0.8
_FEW_VERSIONS = 5
_CLEAN_CUT_BONUS = 0.05
_NEARLY_AS_WELL = 0.92  # of the best modularity
_COARSER = 1.05  # times as sharp an elbow is asked of each further cluster
_MIN_SIZE_TO_POLISH = 30  # smaller clusters say too little about how often they use a word


# The dense matrices here are so narrow that more threads only spin, at twice the CPU time.
@ThreadpoolController().wrap(limits=1, user_api="blas")
def cluster(
    vectors: sparse.csr_array, k: int | None = None, *, seed: int = 0, finely: bool = False
) -> np.ndarray:
    """A cluster number for each row of `Corpus.vectors`, from 0, largest cluster first.

    Identical documents stay together, so there are fewer than k clusters if fewer than k documents differ.
    Documents without terms join the largest cluster. With `finely`, a chosen k has no preference for fewer.
    """
    random = np.random.default_rng(seed)
    worded = np.flatnonzero(np.diff(vectors.indptr))
    originals, original_of = _distinct_rows(vectors, worded)
    k = k and min(k, len(originals))
    labels = np.zeros(vectors.shape[0], np.intp)
    labels[worded] = by_size(_cluster_distinct(vectors[originals], k, finely, random)[original_of])
    return labels


def _distinct_rows(vectors: sparse.csr_array, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One of each set of equal rows, and for every row the place of its own in that list."""
    shadows = vectors @ np.random.default_rng(0).standard_normal((vectors.shape[1], 3))
    _, firsts, places = np.unique(shadows[rows].round(4), axis=0, return_index=True, return_inverse=True)
    return rows[firsts], places.ravel()


def _cluster_distinct(
    vectors: sparse.csr_array, k: int | None, finely: bool, random: np.random.Generator
) -> np.ndarray:
    documents = vectors.shape[0]
    if k == documents:
        return np.arange(documents)
    if k == 1 or documents < 2:
        return np.zeros(documents, np.intp)
    sample, nearest = _sample(vectors, 2 * (k or 1), random)
    k = k or _choose_k(sample, nearest, finely, random)
    half_a_cluster = min(max(sample.shape[0] // (2 * k), 2), _NEIGHBOURS)
    labels = _best_start(sample, neighbour_graph(nearest, half_a_cluster), k, random)
    if sample.shape[0] < documents:
        labels = refine(vectors, assign(vectors @ unit(centroids(sample, labels)).T), rounds=10)[0]
    return polish(vectors, labels, rounds=8) if documents >= _MIN_SIZE_TO_POLISH * k else labels


def _sample(
    vectors: sparse.csr_array, fewest: int, random: np.random.Generator
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """The documents in which subjects are looked for, and their nearest neighbours."""
    documents = vectors.shape[0]
    size = max(min(GRAPH_DOCUMENTS, _GRAPH_ENTRIES * documents // vectors.nnz), fewest)
    if size < documents:
        vectors = vectors[random.choice(documents, size, replace=False)]
    nearest = nearest_neighbours(vectors, _NEIGHBOURS)
    # A few versions of one text are so alike that they would pass for a subject: one stands for them all.
    versions = nearest > _VERSION_COSINE
    repeats = (sparse.tril(versions).sum(axis=1) > 0) & (versions.sum(axis=1) < _FEW_VERSIONS)
    kept = np.flatnonzero(~repeats)
    if len(kept) < max(fewest, 0.75 * len(repeats)):
        return vectors, nearest
    return vectors[kept], nearest[kept][:, kept]


def _choose_k(
    vectors: sparse.csr_array, nearest: sparse.csr_array, finely: bool, random: np.random.Generator
) -> int:
    """Return a number of clusters that divides the neighbour graph nearly as well as any.

    Of those, it is the one after which a further cluster gains much less, with a preference for fewer.
    """
    documents = vectors.shape[0]
    graph = neighbour_graph(nearest, max(3, round(0.7 * documents**0.5)))
    most = min(MAX_CHOSEN_K, documents // 2)
    scores, qualities = np.zeros(most), np.zeros(most)
    for labels in mergers(vectors, _split(vectors, embed(graph, most, random), most, random)):
        refined, qualities[labels.max()] = refine(vectors, labels, rounds=6 if labels.max() < 10 else 2)
        beyond_chance, inside = modularity(graph, refined)
        if labels.max() < documents**0.5 or inside > 0.9:  # many tiny clusters must be clear ones
            scores[labels.max()] = beyond_chance + _CLEAN_CUT_BONUS * (inside > 0.98)
    best = int(scores.argmax())
    if finely or not best:
        return 1 + best
    gains = np.pad(np.diff(qualities).clip(1e-6), (1, 2), "edge")
    elbows = gains[:-2] / (gains[1:-1] + gains[2:]) * _COARSER ** -np.arange(most)
    return 1 + int(np.argmax(np.where(scores >= _NEARLY_AS_WELL * scores[best], elbows, 0)[: best + 1]))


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
    groups = kmeans(unit(points[:, :count]), count, seed=int(random.integers(2**31)), starts=1)
    return refine(vectors, groups, rounds=2)[0]


def nearest_neighbours(vectors: sparse.csr_array, count: int) -> sparse.csr_array:
    """Each unit row's highest cosines to other rows. It compares all pairs, so give it a sample."""
    documents = vectors.shape[0]
    # Common terms cause nearly all the work of a sparse product, and a dense one does that much faster.
    common = document_frequencies(vectors) > _DENSE_SHARE * documents
    dense, rare = vectors[:, common].toarray(), vectors[:, ~common]
    rare_by_term = rare.T.tocsr()
    blocks = []
    for start in range(0, documents, _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        cosines = (rare[rows] @ rare_by_term).toarray()
        cosines += dense[rows] @ dense.T
        np.fill_diagonal(cosines[:, start:], 0)
        blocks.append(_largest(cosines, min(count, documents)))
    return sparse.vstack(blocks, format="csr")


def _largest(cosines: np.ndarray, count: int) -> sparse.csr_array:
    columns = np.argpartition(-cosines, count - 1, axis=1)[:, :count]
    values = np.take_along_axis(cosines, columns, axis=1)
    rows = np.arange(len(cosines) + 1) * count
    return sparse.csr_array((values.ravel(), columns.ravel(), rows), shape=cosines.shape)


def neighbour_graph(nearest: sparse.csr_array, count: int) -> sparse.csr_array:
    """A symmetric graph of at most so many of each row's nearest neighbours."""
    edges = nearest.tocoo()
    order = np.lexsort((-edges.data, edges.row))
    kept = order[np.arange(len(order)) - nearest.indptr[edges.row] < count]
    graph = sparse.csr_array((edges.data[kept], (edges.row[kept], edges.col[kept])), shape=nearest.shape)
    return (graph + graph.T) / 2


def embed(graph: sparse.csr_array, dimensions: int, random: np.random.Generator) -> np.ndarray:
    """The leading eigenvectors, strongest first. Raised degrees keep tiny islands from claiming one."""
    degrees = graph.sum(axis=1)
    scale = sparse.diags_array(ratio(np.ones_like(degrees), np.sqrt(degrees + 0.1 * degrees.mean())))
    walk = (scale @ graph @ scale).tocsr()
    basis = random.standard_normal((len(degrees), min(dimensions + 10, len(degrees))), dtype=np.float32)
    for _ in range(8):
        for _ in range(6):
            basis = walk @ basis + 0.5 * basis
        basis = np.linalg.qr(basis)[0]
    return basis @ np.linalg.eigh(basis.T @ (walk @ basis))[1][:, ::-1][:, :dimensions]


def modularity(graph: sparse.csr_array, labels: np.ndarray) -> tuple[float, float]:
    """The share of the graph's weight inside clusters: beyond what chance would put there, and in all."""
    members = membership(labels)
    between = (members @ graph @ members.T).toarray()
    between = ratio(between, between.sum())
    return float(between.trace() - (between.sum(axis=1) ** 2).sum()), float(between.trace())
