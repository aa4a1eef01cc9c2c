"""Filing a few new pages by the stored centres of the categories, without reading the other pages.

Only the new pages' rows are written, so renaming and moving may go on meanwhile.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sqlalchemy import Row

from webmine.features.categories.categories import How, Origin
from webmine.features.categories.classify import file_by_rules
from webmine.features.categories.clusters.centres import Centres
from webmine.features.categories.clusters.vectors import damped_vectors
from webmine.features.categories.editing.draft import Draft
from webmine.features.categories.editing.revising import ATTEMPTS, filing_rows
from webmine.features.categories.loading import load_categories, require_head, scope_of
from webmine.features.categories.queries import taxonomies
from webmine.features.categories.queries import taxonomy_changes as changes
from webmine.features.categories.queries.taxonomy_changes import Filing
from webmine.features.categories.recipe import Recipe
from webmine.features.categories.units import load_further_units
from webmine.features.explore import among
from webmine.store.database import Collection, Store

_MOVED_EXAMPLES = 200
_SCATTER = 0.02  # on the map, round the middle of the category


def file_arrivals(collection: Collection, taxonomy: str) -> int | None:
    """Return how many pages were filed, or None if there are no centres to file them by."""
    for _ in range(ATTEMPTS):
        with collection.read() as connection:
            head = require_head(connection, collection.name, taxonomy)
            stored = changes.load_centres(connection, head.id)
        if stored is None:
            break
        centres = Centres.unpack(stored.data)
        draft = _draft_of_arrivals(collection.store, head, centres)
        if not len(draft.labels):
            return 0
        rows = _file(collection.store, draft, head.id, _taught_by_moves(collection.store, head, centres))
        if (filed := _save(collection.store, draft, head.id, stored.revision, rows)) is not None:
            return filed
    return None


def _draft_of_arrivals(store: Store, head: Row[Any], centres: Centres) -> Draft:
    recipe = Recipe(**head.recipe)
    scope = scope_of(head.collection, head.id, recipe) & taxonomies.unfiled(head.id)
    units = load_further_units(store, scope, recipe, centres)
    with store.read() as connection:
        categories = {category.number: category for category in load_categories(connection, head.id)}
        filed = changes.load_filings(connection, head.id, list(units.digests))
    return Draft(head.collection, head.name, head, recipe, units, categories, filed)


def _taught_by_moves(store: Store, head: Row[Any], centres: Centres) -> Centres:
    """Moving pages leaves the stored centres as they are, so the moved pages are added here."""
    with store.read() as connection:
        moved = taxonomies.moved_pages(connection, head.id, _MOVED_EXAMPLES)
    if not moved:
        return centres
    units = load_further_units(store, among(list(moved)), Recipe(**head.recipe), centres)
    labels = np.array([moved[page_id] for page_id in units.page_ids.tolist()], np.int64)
    return centres.with_examples(damped_vectors(units.corpus.counts, centres.rarities), labels)


def _file(store: Store, draft: Draft, taxonomy_id: int, centres: Centres) -> list[Filing]:
    vectors = damped_vectors(draft.units.corpus.counts, centres.rarities)
    waiting = file_by_rules(store, draft)
    known = [draft.categories[label] for label in centres.labels.tolist() if label in draft.categories]
    if learned := [category for category in known if category.origin != Origin.QUERY] or known:
        labels, confidence = centres.predict(vectors[waiting], np.array([each.number for each in learned]))
        draft.file(waiting, labels, How.CLASSIFIED, confidence.round(4).tolist())
    fits = (centres.cosines(vectors) * (draft.labels[:, None] == centres.labels)).sum(axis=1).clip(0, 1)
    angles = draft.units.page_ids + draft.units.parts
    points = _SCATTER * np.column_stack([np.cos(angles), np.sin(angles)])
    with store.read() as connection:
        for label in set(draft.labels.tolist()):
            points[draft.labels == label] += changes.category_place(connection, taxonomy_id, label) or 0.5
    return filing_rows(draft, fits.astype(float), points.clip(0, 1))


def _save(store: Store, draft: Draft, taxonomy_id: int, revision: int, rows: Sequence[Filing]) -> int | None:
    """Return how many pages were filed; None if the categories were reshaped since `revision`."""
    with store.write() as connection:
        changes.claim(connection, taxonomy_id)
        if (state := changes.centres_state(connection, taxonomy_id)) is None or state.revision != revision:
            return None
        numbers = {category.number for category in load_categories(connection, taxonomy_id)}
        edited = {*changes.load_filings(connection, taxonomy_id, list(draft.units.digests))} ^ {*draft.filed}
        skipped = {row.page_id for row in edited} | {
            row.page_id for row in rows if row.category not in numbers
        }
        page_ids = {row.page_id for row in rows} - skipped
        kept = [row for row in rows if row.page_id in page_ids]
        changes.replace_filings(connection, taxonomy_id, kept, list(page_ids))
        changes.outdate_evaluation(connection, taxonomy_id)
    return len(page_ids)
