"""Describe each block by what the first classifier made of the blocks and the containers around it."""

import numpy as np

from webmine.pages.content.block_features import Floats, Shape, neighbours, range_means, side_by_side
from webmine.pages.markup.dom import Ints, running_total

_WINDOWS = np.array([3, 12])
_SURE = 0.6


def context_features(shape: Shape, likely: Floats) -> Floats:
    """`likely` is each block's first probability."""
    size, count = shape.size, len(likely)
    place = np.arange(count)
    weight = np.sqrt(size)
    mass = running_total(likely * size)
    total = mass[-1] + 1
    behind, ahead = np.maximum(place[:, None] - _WINDOWS, 0), np.minimum(place[:, None] + 1 + _WINDOWS, count)
    sure = likely >= min(_SURE, likely.max())
    columns = [
        likely,
        neighbours(likely, (-2, -1, 1, 2)),
        range_means(likely, weight, behind, place[:, None]),
        range_means(likely, weight, place[:, None] + 1, ahead),
        range_means(likely, size, shape.first, shape.last),
        (mass[shape.last] - mass[shape.first]) / total,
        (np.bincount(shape.kind, likely * size) / np.bincount(shape.kind, size))[shape.kind],
        np.bincount(shape.kind, likely * size)[shape.kind] / total,
        mass[:-1] / total,
        (mass[-1] - mass[1:]) / total,
        (mass[:-1] - mass[shape.title_block]) / total,
        place - np.maximum.accumulate(np.where(sure, place, -1000)),
        np.minimum.accumulate(np.where(sure, place, count + 1000)[::-1])[::-1] - place,
        np.full(count, total),
        likely - (likely * size) @ likely / total,
        *_place_in_best_container(size, likely, *shape.containers),
        *_place_in_best_container(size, likely**3, *shape.containers),
        *_place_in_best_run(size, likely),
    ]
    return side_by_side(columns)


def _place_in_best_container(size: Floats, likely: Floats, first: Ints, last: Ints) -> list[Floats]:
    """The container that would give the best expected F1, were it taken whole as the main text."""
    mass, length = running_total(likely * size), running_total(size)
    expected = 2 * (mass[last] - mass[first]) / (length[last] - length[first] + mass[-1] + 1)
    best = np.argmax(expected)
    distance = _distance_from(first[best], last[best], len(size))
    return [distance, np.where(distance == 0, expected[best], -expected[best])]


def _place_in_best_run(size: Floats, likely: Floats) -> list[Floats]:
    """The run of blocks in which content outweighs noise by most."""
    gain = running_total((likely - 0.5) * (size + 20))
    end = int(np.argmax(gain - np.minimum.accumulate(gain)))
    return [_distance_from(int(np.argmin(gain[: end + 1])), end, len(size))]


def _distance_from(first: int, last: int, count: int) -> Floats:
    place = np.arange(count, dtype=float)
    return np.minimum(place - first, 0) + np.maximum(place - last + 1, 0)
