"""Saving a changed draft with all that readers are shown: names, terms, typicality and the map.

The work is done outside any transaction. If someone else saves first, it is done again on their version.
"""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from itertools import count
from typing import TypeVar

import numpy as np

from webmine.errors import StoreError
from webmine.features.categories.categories import Category, name_key
from webmine.features.categories.clusters.centres import find_centres
from webmine.features.categories.clusters.descriptions import Description, describe, typicality
from webmine.features.categories.clusters.document_map import document_map
from webmine.features.categories.clusters.naming import name_clusters
from webmine.features.categories.editing.draft import UNFILED, Draft
from webmine.features.categories.passages import page_filings
from webmine.features.categories.queries import taxonomy_changes as changes
from webmine.features.categories.queries.steps import record_step
from webmine.features.categories.queries.taxonomy_changes import Filing
from webmine.features.categories.units import read_units
from webmine.store.database import Store
from webmine.store.schema import gone_page_ids
from webmine.text.corpus.languages import OTHERS

ATTEMPTS = 5

Outcome = TypeVar("Outcome")


class Contested(StoreError):
    """Someone else saved the taxonomy first, at every attempt."""


def revise(
    store: Store, opener: Callable[[], Draft], change: Callable[[Draft], Outcome]
) -> tuple[Draft, Outcome]:
    """Change a draft, describe its categories anew, and save it."""
    for _ in range(ATTEMPTS):
        draft = opener()
        opened = dict(draft.categories)
        outcome = change(draft)
        describe_categories(store, draft)
        if _save(store, draft, opened):
            return draft, outcome
    raise Contested(f"The taxonomy {draft.name!r} kept changing while this ran. Try again.")


def _save(store: Store, draft: Draft, opened: dict[int, Category]) -> bool:
    rows = filing_rows(draft, *_fits_and_points(draft))
    centres = find_centres(draft.units.corpus, draft.labels).pack() if rows else None
    with store.write() as connection:
        if draft.head is None:
            taxonomy_id = changes.add_taxonomy(connection, draft.collection, draft.name)
        else:
            taxonomy_id = draft.head.id if changes.claim(connection, draft.head.id, draft.revision) else None
        if taxonomy_id is None:
            return False
        # A page that is gone keeps its category, if that lasts, for the day when it is back.
        gone = set(connection.scalars(gone_page_ids)) - draft.units.digests.keys()
        lasting = {number for number, category in opened.items() if draft.categories.get(number) is category}
        rows += [row for row in draft.filed if row.page_id in gone and row.category in lasting]
        if draft.head and draft.step:
            record_step(connection, taxonomy_id, draft.step, draft.filed, None, only_files=draft.only_files)
        if {row[:3] for row in rows} != {row[:3] for row in draft.filed}:
            changes.outdate_evaluation(connection, taxonomy_id)
        changes.update_taxonomy(connection, taxonomy_id, recipe=asdict(draft.recipe), **draft.head_changes)
        changes.replace_categories(connection, taxonomy_id, list(map(asdict, draft.categories.values())))
        changes.replace_filings(connection, taxonomy_id, rows)
        if centres:
            changes.save_centres(
                connection, taxonomy_id, draft.revision + 1, len(draft.units.digests), centres
            )
    draft.revision += 1
    return True


def describe_categories(store: Store, draft: Draft, prefix: str = "") -> None:
    """A name, once given, stays; a new one starts with `prefix`. Unedited empty categories go."""
    used = set(np.unique(draft.labels).tolist())
    draft.categories = {n: c for n, c in draft.categories.items() if n in used or (c.kept and not c.deleted)}
    for category in draft.categories.values():
        category.terms, category.cohesion, category.distinctness, category.nearest = [], None, None, None
    described = describe(draft.units.corpus, draft.live_labels())
    is_mixed = len({found.language for found in described}) > 1
    for found in described:
        category = draft.categories[found.label]
        category.terms, category.cohesion, category.nearest = found.terms, found.cohesion, found.nearest
        category.distinctness = found.distinctness
        category.language = found.language if is_mixed and found.language != OTHERS else None
    taken = {name_key(category.name) for category in draft.categories.values() if not category.deleted}
    for number, found_name in _new_names(store, draft, described).items():
        names = (prefix + found_name + f" ({copy})" * (copy > 1) for copy in count(1))
        draft.categories[number].name = next(name for name in names if name_key(name) not in taken)
        taken.add(name_key(draft.categories[number].name))


def _new_names(store: Store, draft: Draft, described: list[Description]) -> dict[int, str]:
    unnamed = {found.label for found in described if not draft.categories[found.label].name}
    if not unnamed:
        return {}
    from webmine.text.meaning.model import load_model  # filing pages need not load a model

    read = partial(read_units, store, draft.units, draft.recipe)
    return name_clusters(draft.units.corpus, described, read, load_model().model, unnamed)


def _fits_and_points(draft: Draft) -> tuple[np.ndarray, np.ndarray]:
    corpus, labels = draft.units.corpus, draft.live_labels()
    shown = labels != UNFILED
    points = np.full((len(labels), 2), 0.5)
    points[shown] = document_map(corpus.vectors[shown], labels[shown], seed=draft.recipe.seed)
    return typicality(corpus, labels), points


def filing_rows(draft: Draft, fits: np.ndarray, points: np.ndarray) -> list[Filing]:
    """Return the rows to store, given each unit's typicality and its place on the map."""
    columns = (draft.units.page_ids, draft.units.parts, draft.labels, draft.how, draft.confidence)
    measures = (fits.round(4), *points.round(4).T, draft.digests)
    filed = draft.labels != UNFILED
    rows = list(map(Filing, *(column[filed].tolist() for column in (*columns, *measures))))
    if draft.recipe.partitioned:
        rows += page_filings(rows, draft.units.corpus.counts.sum(axis=1)[filed].tolist())
    return rows
