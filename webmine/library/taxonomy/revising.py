"""Saving a changed draft with all that readers are shown: names, terms, typicality and the map.

The work is done outside any transaction. If someone else saves first, it is done again on their version.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from itertools import count, groupby
from typing import TypeVar

import numpy as np

from webmine.errors import StoreError
from webmine.library.taxonomy.categories import name_key
from webmine.library.taxonomy.draft import UNFILED, Draft
from webmine.mining.clusters.descriptions import describe, typicality
from webmine.mining.clusters.document_map import document_map
from webmine.store.database import Store
from webmine.store.taxonomy import taxonomy_changes as changes
from webmine.store.taxonomy.taxonomy_changes import Filing

_ATTEMPTS = 5

Outcome = TypeVar("Outcome")


def revise(
    store: Store, opener: Callable[[], Draft], change: Callable[[Draft], Outcome]
) -> tuple[Draft, Outcome]:
    """Change a draft, describe its categories anew, and save it."""
    for _ in range(_ATTEMPTS):
        draft = opener()
        outcome = change(draft)
        describe_categories(draft)
        if _save(store, draft, _filings(draft)):
            return draft, outcome
    raise StoreError(f"The taxonomy {draft.name!r} kept changing while this ran. Try again.")


def _save(store: Store, draft: Draft, rows: list[Filing]) -> bool:
    with store.write() as connection:
        if draft.head is None:
            taxonomy_id = changes.add_taxonomy(connection, draft.collection, draft.name)
        else:
            taxonomy_id = draft.head.id if changes.claim(connection, draft.head.id, draft.revision) else None
        if taxonomy_id is None:
            return False
        if draft.head and draft.step:
            changes.record_step(connection, taxonomy_id, draft.step, draft.filed, None)
        if {row[:3] for row in rows} != {row[:3] for row in draft.filed}:
            changes.outdate_evaluation(connection, taxonomy_id)
        changes.update_taxonomy(connection, taxonomy_id, recipe=asdict(draft.recipe), **draft.head_changes)
        changes.replace_categories(connection, taxonomy_id, list(map(asdict, draft.categories.values())))
        changes.replace_filings(connection, taxonomy_id, rows)
    draft.revision += 1
    return True


def describe_categories(draft: Draft, prefix: str = "") -> None:
    """A name, once given, stays; a new one starts with `prefix`. Unedited empty categories go."""
    used = set(np.unique(draft.labels).tolist())
    draft.categories = {n: c for n, c in draft.categories.items() if n in used or (c.kept and not c.deleted)}
    for category in draft.categories.values():
        category.terms, category.cohesion, category.distinctness, category.nearest = [], None, None, None
    taken = {name_key(category.name) for category in draft.categories.values() if not category.deleted}
    for found in describe(draft.units.corpus, draft.live_labels()):
        category = draft.categories[found.label]
        category.terms, category.cohesion, category.nearest = found.terms, found.cohesion, found.nearest
        category.distinctness = found.distinctness
        if not category.name:
            names = (prefix + found.name + f" ({copy})" * (copy > 1) for copy in count(1))
            category.name = next(name for name in names if name_key(name) not in taken)
            taken.add(name_key(category.name))


def _filings(draft: Draft) -> list[Filing]:
    corpus, labels = draft.units.corpus, draft.live_labels()
    shown = labels != UNFILED
    points = np.full((len(labels), 2), 0.5)
    points[shown] = document_map(corpus.vectors[shown], labels[shown], seed=draft.recipe.seed)
    columns = (draft.units.page_ids, draft.units.parts, draft.labels, draft.how, draft.confidence)
    measures = (typicality(corpus, labels).round(4), *points.round(4).T, draft.digests)
    filed = draft.labels != UNFILED
    rows = list(map(Filing, *(column[filed].tolist() for column in (*columns, *measures))))
    if draft.recipe.partitioned:
        rows += _page_filings(rows, corpus.counts.sum(axis=1)[filed].tolist())
    return rows


def _page_filings(passages: list[Filing], sizes: list[float]) -> list[Filing]:
    """A page is in the category that holds most of its words."""
    rows = []
    for _, group in groupby(zip(passages, sizes, strict=True), lambda pair: pair[0].page_id):
        own = list(group)
        words: Counter[int] = Counter()
        for passage, size in own:
            words[passage.category] += int(size)
        chosen = words.most_common(1)[0][0]
        within = (passage for passage, _ in own if passage.category == chosen)
        rows.append(max(within, key=lambda passage: passage.typicality)._replace(part=0))
    return rows
