"""The graph that joins each document to its nearest neighbours, and the shape of that graph."""

import numpy as np
from scipy import sparse

from webmine.features.categories.clusters.kmeans import membership, ratio
from webmine.features.categories.clusters.vectors import document_frequencies

_BLOCK_ROWS = 512
_DENSE_SHARE = 0.03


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
