"""A flat map of a collection: each cluster is an island, and like clusters lie near each other."""

import numpy as np
from scipy import sparse

from webmine.features.categories.clusters.kmeans import centroids, ratio, renumber, unit

_GAP = 1.15  # between the centres of two islands, as a multiple of their summed radii
_ROUNDS = 200


def document_map(vectors: sparse.csr_array, labels: np.ndarray, *, seed: int = 0) -> np.ndarray:
    """An x and a y from 0 to 1 for each document, in time linear in their number.

    An island's area follows its size. Typical documents lie in its middle, and the others on the side of
    the clusters that they also resemble. Documents with a negative label get an island of their own.
    """
    present, numbers = renumber(labels)
    if not len(numbers):
        return np.zeros((0, 2))
    numbers = np.where(numbers < 0, len(present), numbers)
    random = np.random.default_rng(seed)
    centres = unit(centroids(vectors, numbers))
    radii = np.sqrt(np.bincount(numbers) / len(numbers))
    places = _place_islands(centres, radii, random)
    cosines = vectors @ centres.T
    points = np.empty((len(numbers), 2))
    for number, place in enumerate(places):
        rows = np.flatnonzero(numbers == number)
        pulls = (cosines[rows] - cosines[rows].mean(axis=0)) @ unit(places - place)
        points[rows] = place + radii[number] * _fill_disc(cosines[rows, number], pulls, random)
    points -= (points.min(axis=0) + points.max(axis=0)) / 2
    return (0.5 + ratio(points, 2 * np.abs(points).max())).clip(0, 1)


def _place_islands(centres: np.ndarray, radii: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Scale the distances between centres onto the plane, then push overlapping islands apart."""
    count = len(centres)
    places = random.normal(scale=0.01, size=(count, 2))
    if count == 1:
        return places
    likeness = (centres @ centres.T).astype(float)
    centring = np.eye(count) - 1 / count
    places += np.linalg.eigh(centring @ likeness @ centring)[1][:, -2:]
    others = ~np.eye(count, dtype=bool)
    clearance = _GAP * (radii[:, None] + radii) * others
    attraction = ratio(likeness * others, (likeness * others).sum(axis=1, keepdims=True)) + others / count
    for cooling in np.linspace(0.1, 0, _ROUNDS):
        offsets = places[:, None] - places
        distances = np.linalg.norm(offsets, axis=2)
        slack = clearance - distances
        forces = np.where(slack > 0, 0.5, cooling * attraction) * ratio(slack, distances)
        places += np.einsum("ij,ijk->ik", forces, offsets)
    return places * max(1, ratio(clearance, np.linalg.norm(places[:, None] - places, axis=2)).max())


def _fill_disc(fits: np.ndarray, pulls: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Spread documents over the unit disc by rank, so that none hides another."""
    count = len(fits)
    depth = np.argsort(np.lexsort((random.random(count), -fits))) / count
    pulls = pulls + random.normal(scale=0.2 * pulls.std() + 1e-6, size=pulls.shape)
    bearings = np.arctan2(pulls[:, 1], pulls[:, 0])
    angles = 2 * np.pi * (np.argsort(np.argsort(bearings)) + 0.5) / count - np.pi
    return (depth**0.6)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
