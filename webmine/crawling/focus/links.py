"""What links say about pages. Pages are numbered from 0; edges are sources and targets."""

from collections.abc import Sequence
from typing import Any

import numpy as np

Numbers = Sequence[int] | np.ndarray
_ROUNDS = 100
_TOLERANCE = 1e-8


def hits(
    sources: Numbers, targets: Numbers, relevance: Sequence[float] | np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The hub and the authority score of each page, the best being 1.

    Both are weighted by relevance, which keeps them from drifting to whatever is merely popular.
    Give unfetched pages relevance 0.
    """
    weights = np.asarray(relevance, dtype=float)
    links = _adjacency(sources, targets, len(weights))
    # Without this, a page that links to everything would be the best hub for every topic.
    breadth = np.sqrt(links.sum(axis=1).clip(1))
    hubs = authorities = np.ones(len(weights))
    for _ in range(_ROUNDS):
        authorities = _scaled(weights * (links.T @ hubs))
        hubs, previous = _scaled(links @ (weights * authorities) / breadth), hubs
        if np.abs(hubs - previous).max(initial=0) < _TOLERANCE:
            break
    return hubs, authorities


def pagerank(sources: Numbers, targets: Numbers, pages: int, damping: float = 0.85) -> np.ndarray:
    """The share of a random surfer's time that each page gets. The shares sum to 1."""
    if not pages:
        return np.zeros(0)
    links = _adjacency(sources, targets, pages)
    exits, ranks = links.sum(axis=1).clip(1), np.full(pages, 1 / pages)
    for _ in range(_ROUNDS):
        followed = damping * (links.T @ (ranks / exits))
        ranks, previous = followed + (1 - followed.sum()) / pages, ranks
        if np.abs(ranks - previous).sum() < _TOLERANCE:
            break
    return ranks


def _adjacency(sources: Numbers, targets: Numbers, pages: int) -> Any:
    """A repeated link counts once, and a page's link to itself not at all."""
    from scipy.sparse import csr_array  # every crawl loads this module

    rows, columns = np.asarray(sources, dtype=np.intp), np.asarray(targets, dtype=np.intp)
    between = rows != columns
    return csr_array((np.ones(between.sum()), (rows[between], columns[between])), (pages, pages)).sign()


def _scaled(scores: np.ndarray) -> np.ndarray:
    return scores / (scores.max(initial=0) or 1)
