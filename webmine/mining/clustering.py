"""The default clustering: a spectral start on a neighbour graph, finished by spherical k-means."""

import numpy as np
from scipy import sparse

from webmine.mining.kmeans import Similarity, by_size, checked_k, improve, unit
from webmine.mining.spectral import embed, group_points, modularity, neighbour_graph


def cluster(vectors: sparse.csr_array, k: int | None = None, *, seed: int = 0) -> np.ndarray:
    """A cluster number for each row of `Corpus.vectors`, from 0, largest cluster first."""
    n = vectors.shape[0]
    k = min(checked_k(k), n) if k is not None else min(round((n / 2) ** 0.5), 20)
    if k <= 1:
        return np.zeros(n, np.intp)
    random = np.random.default_rng(seed)
    graph = neighbour_graph(vectors, max(1, min(30, n // (2 * k))))
    points = unit(embed(graph, k, random))
    labels = max((group_points(points, k, random) for _ in range(5)), key=lambda x: modularity(graph, x))
    return by_size(improve(Similarity(vectors, "cosine"), labels)[0])
