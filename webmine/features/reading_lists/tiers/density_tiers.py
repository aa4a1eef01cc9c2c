"""The published tiers: k-means on rank and keyword density, over all keywords at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from webmine.features.categories import centroids, kmeans
from webmine.features.reading_lists.tiers.impact import Tier, Verdict

_FITTED_SHARE = 0.7
_LEAST_TO_SPLIT = 10
_LARGEST_K = 10
_STARTS = 10
_GROUPS = {
    Tier.HIGH: "in the densest group",
    Tier.AVERAGE: "in the well-ranked, thinner group",
    Tier.LOW: "in the poorly ranked, thinner group",
}


@dataclass(frozen=True)
class DensityFit:
    """Errors are mean squared distances to the nearest centre, in standard deviations."""

    elbow: list[float]  # the within-cluster sum of squares for k = 1, 2, ...
    fitted: int
    checked: int  # 0 when there are too few results to hold any back
    fitted_error: float
    checked_error: float | None


def density_tiers(
    results: Sequence[tuple[int, float]], seed: int = 0
) -> tuple[list[Verdict], DensityFit | None]:
    """A verdict for each (rank, density). The order of the results makes no difference."""
    if not results:
        return [], None
    raw = np.array(results, float)
    points = (raw - raw.mean(axis=0)) / np.maximum(raw.std(axis=0), 1e-6)
    order = np.random.default_rng(seed).permutation(np.lexsort(raw.T))
    size = round(_FITTED_SHARE * len(raw)) if len(raw) >= _LEAST_TO_SPLIT else len(raw)
    fitted, checked = order[:size], order[size:]
    centres = _centres(points[fitted], len(Tier), seed)
    levels = _levels(raw, _distances(points, centres).argmin(axis=1))
    errors = _distances(points, centres).min(axis=1)
    tiers = list(Tier)
    fit = DensityFit(
        elbow=_elbow(points[fitted], seed),
        fitted=len(fitted),
        checked=len(checked),
        fitted_error=float(errors[fitted].mean()),
        checked_error=float(errors[checked].mean()) if len(checked) else None,
    )
    # Each tier has its own third of the scale; within it, denser and better-ranked pages go first.
    scores = (len(Tier) - 1 - levels + (1 + np.tanh((points[:, 1] - points[:, 0]) / 2)) / 2) / len(Tier)
    return [
        Verdict(
            tiers[level], round(score, 4), f"Ranked {rank}; density {density:.1f}%; {_GROUPS[tiers[level]]}."
        )
        for (rank, density), level, score in zip(results, levels, scores.tolist(), strict=True)
    ], fit


def _levels(raw: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """0 for the densest cluster, 1 for the better-ranked of the others, 2 for the last."""
    means = {label: raw[labels == label].mean(axis=0).round(9) for label in np.unique(labels).tolist()}
    by_rank = sorted(means, key=lambda label: (means[label][0], -means[label][1]))
    densest = max(by_rank, key=lambda label: means[label][1])
    ordered = [densest, *(label for label in by_rank if label != densest)]
    return np.array([ordered.index(label) for label in labels.tolist()])


def _elbow(points: np.ndarray, seed: int) -> list[float]:
    largest = min(_LARGEST_K, len(np.unique(points, axis=0)))
    return [
        float(_distances(points, _centres(points, k, seed)).min(axis=1).sum()) for k in range(1, largest + 1)
    ]


def _centres(points: np.ndarray, k: int, seed: int) -> np.ndarray:
    """The best centres of several starts; fewer than k if there are fewer distinct points."""
    k = min(k, len(np.unique(points, axis=0)))
    return centroids(points, kmeans(points, k, "euclidean", seed=seed, starts=_STARTS))


def _distances(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return (points[:, :1] - centres[:, 0]) ** 2 + (points[:, 1:] - centres[:, 1]) ** 2
