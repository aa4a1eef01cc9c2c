"""Clustering a draft around the user's edits.

An edited category keeps its pages, and only the others are clustered. Pages that a classifier put into an
edited category leave it when they turn out to be a subject that the taxonomy has not seen.
"""

from typing import cast

import numpy as np

from webmine.features.categories.categories import Category, How, Origin
from webmine.features.categories.clusters.clustering import cluster
from webmine.features.categories.clusters.kmeans import Measure, kmeans, membership
from webmine.features.categories.clusters.vectors import Corpus, Weighting, weigh
from webmine.features.categories.editing.draft import UNFILED, Draft
from webmine.features.categories.recipe import Recipe
from webmine.text.corpus.languages import OTHERS, language_groups, share_clusters
from webmine.text.messages.wording import counted

_HOME_SHARE = 0.2  # of a category's pages, for a cluster to be about the same subject
_FAMILIAR_SHARE = 0.25  # of the usual share of settled pages
_ROOM_FOR_NEWS = 3  # extra clusters in which new subjects can show


def _is_topic(category: Category) -> bool:
    """Whether it counts towards k. Categories made by hand or from a query come on top."""
    return category.origin == Origin.CLUSTERING and not category.deleted


def recluster(draft: Draft) -> list[str]:
    """Make the recipe's k topics in all, the edited ones included. Returns notes on what differs."""
    k = draft.recipe.k
    kept = [category for category in draft.categories.values() if category.kept]
    kept_topics = sum(map(_is_topic, kept))
    free = ~draft.within(lambda category: category.kept)
    if k is None or k > kept_topics:
        free |= _new_subjects(draft, k)
    draft.categories = {category.number: category for category in kept}
    if not free.any():
        return ["Every page is in an edited category, so none was clustered. Split one, or add --fresh."]
    corpus = draft.units.corpus if free.all() else draft.units.corpus.subset(np.flatnonzero(free))
    wanted = None if k is None else max(k - kept_topics, 1)
    found = group(corpus, wanted, draft.recipe)
    numbers = np.array([draft.add_category().number for _ in range(found.max() + 1)])
    draft.file(free, numbers[found], How.CLUSTERED)
    return _notes(k, kept_topics + len(numbers), len(kept)) + _language_notes(corpus, wanted, numbers[found])


def group(corpus: Corpus, k: int | None, recipe: Recipe) -> np.ndarray:
    """Return cluster numbers from 0, by the recipe's method and within each language."""
    groups = language_groups(corpus.languages, k)
    if len(groups) == 1:
        return _group_one_language(corpus, k, recipe)
    labels = np.full(len(corpus), -1)
    for rows, share in zip(groups.values(), share_clusters(groups, k), strict=True):
        labels[rows] = labels.max() + 1 + _group_one_language(corpus.subset(rows), share, recipe)
    return labels


def _group_one_language(corpus: Corpus, k: int | None, recipe: Recipe) -> np.ndarray:
    if len({*corpus.languages.tolist()} - {""}) > 1:  # stray pages share at least names with the others
        corpus = corpus.across_languages()
    if not (recipe.weighting or recipe.similarity):
        return cluster(corpus.vectors, k, seed=recipe.seed)
    k = k or int(cluster(corpus.vectors, seed=recipe.seed).max()) + 1
    vectors = weigh(corpus.counts, cast(Weighting, recipe.weighting or "tfidf"))
    return kmeans(vectors, k, cast(Measure, recipe.similarity or "cosine"), seed=recipe.seed)


def _new_subjects(draft: Draft, k: int | None) -> np.ndarray:
    """Which classified units form clusters that hardly any settled unit falls into."""
    guessed = (draft.how == How.CLASSIFIED) & draft.within(lambda category: category.kept)
    settled = np.where((draft.how == How.CLASSIFIED) | (draft.how == How.MOVED), UNFILED, draft.labels)
    if not guessed.any() or (settled == UNFILED).all():
        return np.zeros(len(guessed), bool)
    probes = max(k or 0, len(draft.categories) + _ROOM_FOR_NEWS)
    fresh = group(draft.units.corpus, probes, Recipe(seed=draft.recipe.seed))
    shared = (membership(fresh) @ membership(settled).T).toarray()
    is_home = (shared > _HOME_SHARE * shared.sum(axis=0)).any(axis=1)
    is_familiar = shared.sum(axis=1) / np.bincount(fresh) >= _FAMILIAR_SHARE * np.mean(settled != UNFILED)
    return guessed & ~(is_home | is_familiar)[fresh]


def _language_notes(corpus: Corpus, k: int | None, numbers: np.ndarray) -> list[str]:
    groups, notes = language_groups(corpus.languages, k), []
    if len(groups) > 1:
        each = [
            f"{language} ({counted(len(np.unique(numbers[rows])), 'category', 'categories')})"
            for language, rows in groups.items()
        ]
        notes.append(f"The collection is mixed, so each language was clustered apart: {', '.join(each)}.")
    if rare := sorted({*corpus.languages.tolist()} - {*groups, ""}):
        where = "share one category" if OTHERS in groups else "went to the nearest categories"
        why = (
            "are too few for categories of their own" if k is None else f"are too few for one of {k} clusters"
        )
        notes.append(f"The pages in {', '.join(rare)} {why}, and {where}.")
    return notes


def _notes(k: int | None, topics: int, kept: int) -> list[str]:
    notes = []
    if kept:
        edited = counted(kept, "edited or deleted category", "edited or deleted categories")
        notes.append(f"Left as they were: {edited}. `webmine cluster --fresh` forgets edits.")
    if k is not None and topics > k:
        notes.append(f"There are {topics} topics, not {k}: the edited ones, and one for the other pages.")
    elif k is not None and topics < k:
        notes.append(f"There are too few different pages for {k} clusters: they make only {topics}.")
    return notes
