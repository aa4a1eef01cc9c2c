"""What each cluster is about, and how well it holds together."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from webmine.features.categories.clusters.kmeans import centroids, membership, ratio, renumber, unit
from webmine.features.categories.clusters.vectors import Corpus, unit_rows, untagged, weigh
from webmine.text.corpus.languages import OTHERS, language_groups, vague_words

_SHOWN_TERMS, _WEIGHED_TERMS = 10, 40
_EXAMPLES = 50
_TYPICAL_EXAMPLES = 5


@dataclass(frozen=True)
class Description:
    label: int
    size: int
    language: str | None  # of most of its documents, or OTHERS
    terms: list[str]  # most telling first
    weights: dict[str, float]  # how telling the top terms are, by stem
    examples: list[int]  # rows of the corpus: the most typical, then an even sample of the others
    cohesion: float  # the mean cosine of the documents to their centre
    distinctness: float  # 1 minus the cosine to the nearest other centre
    nearest: int | None  # the label of that cluster


def describe(corpus: Corpus, labels: ArrayLike) -> list[Description]:
    """Describe each label that occurs, in rising order. A negative label marks a document in no cluster."""
    present, numbers = renumber(labels)
    if not present:
        return []
    centres = unit(centroids(corpus.vectors, numbers))
    fits = typicality(corpus, numbers)
    likeness = centres @ centres.T
    np.fill_diagonal(likeness, -1)
    languages, telling = _cluster_languages(corpus, numbers), _telling_scores(corpus, numbers)
    vague = {
        language: np.where([term in vague_words(language) for term in corpus.terms], 0.1, 1)
        for language in set(languages)
    }
    descriptions = []
    for number, language in enumerate(languages):
        rows, scores = np.flatnonzero(numbers == number), telling[number] * vague[language]
        ranked = np.argsort(-scores, kind="stable")[:_WEIGHED_TERMS]
        ranked = ranked[scores[ranked] > 0].tolist()
        descriptions.append(
            Description(
                label=present[number],
                size=len(rows),
                language=language,
                terms=[corpus.terms[column] for column in ranked[:_SHOWN_TERMS]],
                weights={untagged(corpus.stems[column]): float(scores[column]) for column in ranked[::-1]},
                examples=_examples(rows[np.argsort(-fits[rows], kind="stable")].tolist()),
                cohesion=float(fits[rows].mean()),
                distinctness=1 - float(likeness[number].max().clip(0, 1)),
                nearest=present[likeness[number].argmax()] if len(present) > 1 else None,
            )
        )
    return descriptions


def typicality(corpus: Corpus, labels: ArrayLike) -> np.ndarray:
    """The cosine of each document to the centre of its cluster; 0 for one in no cluster."""
    present, numbers = renumber(labels)
    fits = np.zeros(len(numbers))
    if present:
        cosines = corpus.vectors @ unit(centroids(corpus.vectors, numbers)).T
        fits[numbers >= 0] = cosines[numbers >= 0, numbers[numbers >= 0]].clip(0, 1)
    return fits


def _cluster_languages(corpus: Corpus, numbers: np.ndarray) -> list[str | None]:
    """The language of most documents of each cluster. OTHERS is for a mixture without the main language."""
    main = next(iter(language_groups(corpus.languages)))
    found: list[str | None] = []
    for number in range(numbers.max() + 1):
        sizes = Counter(filter(None, corpus.languages[numbers == number].tolist()))
        language, size = sizes.most_common(1)[0] if sizes else (main or None, 0)
        found.append(OTHERS if main not in sizes and size < 0.8 * sizes.total() else language)
    return found


def _telling_scores(corpus: Corpus, labels: np.ndarray) -> np.ndarray:
    """High for terms that many of a cluster's documents use, more than others in their language do."""
    members = membership(labels)
    sizes = members.sum(axis=1)[:, None]
    vectors = unit_rows(weigh(corpus.counts, "tfidf", corpus.rarities))  # a long text repeats its subject
    inside = centroids(vectors, labels)
    outside = ratio(vectors.sum(axis=0) - inside * sizes, corpus.peers - sizes)
    users = (members @ weigh(corpus.counts, "boolean")).toarray()
    return np.maximum(inside - outside, 1e-3 * inside) * users / sizes


def _examples(rows: list[int]) -> list[int]:
    others = rows[_TYPICAL_EXAMPLES:]
    return rows[:_TYPICAL_EXAMPLES] + others[:: len(others) // _EXAMPLES + 1]
