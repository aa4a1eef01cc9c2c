"""Clustering a collection, around the user's edits.

An edited category keeps its pages, and only the others are clustered. Pages that a classifier put into an
edited category leave it when they turn out to be a subject that the taxonomy has not seen.
"""

import shlex
from dataclasses import replace
from functools import partial

import numpy as np

from webmine.errors import Hint, InputError, Message
from webmine.features.categories.classify import file_waiting
from webmine.features.categories.clusters.clustering import cluster
from webmine.features.categories.clusters.kmeans import kmeans, membership
from webmine.features.categories.clusters.vectors import Corpus, weigh
from webmine.features.categories.draft import Draft, revise
from webmine.features.categories.queries import reading
from webmine.features.categories.taxonomy import (
    MAIN_TAXONOMY,
    UNFILED,
    Clustering,
    How,
    Origin,
    Recipe,
    clean_name,
)
from webmine.features.categories.units import load_units
from webmine.store.database import Collection
from webmine.text.corpus.languages import OTHERS, language_groups, share_clusters
from webmine.text.messages.wording import counted

_HOME_SHARE = 0.2  # of a category's pages, for a cluster to be about the same subject
_FAMILIAR_SHARE = 0.25  # of the usual share of settled pages
_ROOM_FOR_NEWS = 3  # extra clusters in which new subjects can show


def cluster_collection(
    collection: Collection,
    recipe: Recipe | None = None,
    *,
    taxonomy: str | None = None,
    fresh: bool = False,
    new: bool = False,
) -> Clustering:
    """Make a taxonomy, or cluster one again around its edits; `fresh` forgets them.

    Unless it is named, the taxonomy is the main one, or for a saved set the one with the set's name.
    With `new`, a name that is in use is refused.
    """
    recipe = recipe or Recipe()
    name = clean_name(taxonomy or recipe.set_name or MAIN_TAXONOMY)

    def change(draft: Draft) -> list[str]:
        # A set that shares its name with the taxonomy of other pages must not replace it.
        if draft.head and (new or not (taxonomy or recipe.set_name in (None, draft.head.recipe["set_name"]))):
            raise InputError(
                f"There is already a taxonomy {draft.name!r}. Make a new one under another name."
            )
        if fresh:
            draft.categories = {}
        return recluster(draft)

    draft, notes = revise(partial(draft_for, collection, name, recipe), change)
    if draft.head is None and draft.name != MAIN_TAXONOMY:
        notes.append(
            Message("", Hint(f"To use it in other commands, add --taxonomy {shlex.quote(draft.name)}."))
        )
    made = reading.require_taxonomy(collection, draft.name)
    return Clustering(made, notes, reading.typical_examples(collection, made))


def draft_for(collection: Collection, name: str, recipe: Recipe) -> Draft:
    """The pages that the recipe asks for, with the taxonomy of that name if there is one."""
    with collection.read() as connection:
        rows = reading.taxonomy_rows(connection, collection.name)
        head = next((row for row in rows if row.name.casefold() == name.casefold()), None)
        taxonomy_id, earlier = (head.id, Recipe(**head.recipe)) if head else (0, Recipe())
        scope = reading.scope_of(collection.name, taxonomy_id, earlier)
        if recipe.set_name:
            scope = reading.set_and_moved(connection, collection.name, recipe.set_name, taxonomy_id)
    name = head.name if head else MAIN_TAXONOMY if name.casefold() == MAIN_TAXONOMY else name
    recipe = replace(
        recipe, set_name=recipe.set_name or earlier.set_name, by=recipe.by or earlier.by or "page"
    )
    units = load_units(collection, scope, recipe, reading.cache_path(collection, name))
    return Draft(collection, name, head, recipe, units)


def recluster(draft: Draft) -> list[str]:
    """Make the recipe's k topics in all, the edited ones included. Returns notes on what differs."""
    k, set_name, pages = draft.recipe.k, draft.recipe.set_name, len(draft.units.versions)
    if not pages:
        where = f"set {set_name!r}" if set_name else f"collection {draft.collection.name!r}"
        raise InputError(f"The {where} has no pages to cluster.")
    draft.step = f"Clustered {counted(pages, 'page')} again."
    draft.head_changes = {"clustered": pages, "evaluation": None, "classifier": None}
    kept = [category for category in draft.categories.values() if category.kept]
    if kept and draft.waiting().any():
        file_waiting(draft)
    # Categories made by hand or from a query come on top of k.
    kept_topics = sum(category.origin == Origin.CLUSTERING and not category.deleted for category in kept)
    free = ~draft.within(lambda category: category.kept)
    if k is None or k > kept_topics:
        free |= _new_subjects(draft, k)
    draft.categories = {category.number: category for category in kept}
    if not free.any():
        advice = Hint("Split one, or add --fresh.", "Split one.")
        return [Message("Every page is in an edited category, so none was clustered.", advice)]
    corpus = draft.units.corpus.subset(np.flatnonzero(free))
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
    # Long texts share so many ordinary words that the coarser choice would join subjects, as tax with land.
    usual = partial(cluster, corpus.vectors, k, seed=recipe.seed, finely=corpus.has_long_texts)
    if not (recipe.weighting or recipe.similarity):
        return usual()
    k = k or int(usual().max()) + 1
    vectors = weigh(corpus.counts, recipe.weighting or "tfidf")
    return kmeans(vectors, k, recipe.similarity or "cosine", seed=recipe.seed)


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
        wanted = "categories of their own" if k is None else f"one of {k} clusters"
        notes.append(f"The pages in {', '.join(rare)} are too few for {wanted}, and {where}.")
    return notes


def _notes(k: int | None, topics: int, kept: int) -> list[str]:
    notes: list[str] = []
    if kept:
        edited = counted(kept, "edited or deleted category", "edited or deleted categories")
        notes.append(
            Message(f"Left as they were: {edited}.", Hint("`webmine cluster --fresh` forgets edits."))
        )
    if k is not None and topics > k:
        notes.append(f"There are {topics} topics, not {k}: the edited ones, and one for the other pages.")
    elif k is not None and topics < k:
        notes.append(f"There are too few different pages for {k} clusters: they make only {topics}.")
    return notes
