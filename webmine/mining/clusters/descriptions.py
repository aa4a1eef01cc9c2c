"""What each cluster is about, and how well it holds together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from webmine.mining.clusters.kmeans import centroids, unit
from webmine.mining.clusters.naming import name_clusters
from webmine.mining.vectors import Corpus


@dataclass(frozen=True)
class Description:
    label: int
    name: str
    size: int
    terms: list[str]  # most telling first
    examples: list[int]  # rows of the corpus, most typical first
    cohesion: float  # the mean cosine of the documents to their centre
    distinctness: float  # 1 minus the cosine to the nearest other centre
    nearest: int | None  # the label of that cluster


def describe(
    corpus: Corpus, labels: Sequence[int] | np.ndarray, *, terms: int = 10, examples: int = 5
) -> list[Description]:
    """Describe each label that occurs, in rising order. A negative label marks a document in no cluster."""
    present, numbers = renumber(labels)
    if not present:
        return []
    centres = unit(centroids(corpus.vectors, numbers))
    fits = typicality(corpus, numbers)
    likeness = centres @ centres.T
    np.fill_diagonal(likeness, -1)
    descriptions = []
    for number, (name, top_terms) in enumerate(name_clusters(corpus, numbers, terms)):
        rows = np.flatnonzero(numbers == number)
        descriptions.append(
            Description(
                label=present[number],
                name=name,
                size=len(rows),
                terms=top_terms,
                examples=rows[np.argsort(-fits[rows], kind="stable")[:examples]].tolist(),
                cohesion=float(fits[rows].mean()),
                distinctness=1 - float(likeness[number].max().clip(0, 1)),
                nearest=present[likeness[number].argmax()] if len(present) > 1 else None,
            )
        )
    return descriptions


def typicality(corpus: Corpus, labels: Sequence[int] | np.ndarray) -> np.ndarray:
    """The cosine of each document to the centre of its cluster; 0 for one in no cluster."""
    present, numbers = renumber(labels)
    fits = np.zeros(len(numbers))
    if present:
        cosines = corpus.vectors @ unit(centroids(corpus.vectors, numbers)).T
        fits[numbers >= 0] = cosines[numbers >= 0, numbers[numbers >= 0]].clip(0, 1)
    return fits


def renumber(labels: Sequence[int] | np.ndarray) -> tuple[list[int], np.ndarray]:
    """The labels that occur, and each document's place among them, or -1."""
    given = np.asarray(labels, dtype=np.int64)
    present = np.unique(given[given >= 0])
    return present.tolist(), np.where(given >= 0, np.searchsorted(present, given), -1)
